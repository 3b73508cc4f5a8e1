"""The history format of Codex, which calls a session a rollout."""
