"""The history of Codex, which calls a session a rollout.

`reader` takes messages from the items, and from the events only what the items lack. `items`,
`calls` and `outputs` turn items into entries, `turn` groups them into responses, and `tokens`
counts each response's usage once. `messages`, `envelope` and `questions` find the human's words.
`scripts` follows the calls that `script_source` finds within a script, and `imports` reads the
turns that came from another harness.
"""
