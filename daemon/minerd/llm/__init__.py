"""One call to a language model, as a child process that exits afterwards.

`reply` says what a `LanguageModel` offers, and `failures` how a call can fail. `pi`, `claude`,
`codex` and `command` are the kinds. Each `NAME_child` isolates that program and reads what it
prints, with what they share in `child`. `retries` decides whether and when a failed call is made
again. Nothing here knows of runs, so `share` and `research` use it too.
"""
