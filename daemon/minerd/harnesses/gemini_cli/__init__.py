"""The history of Gemini CLI: a log of changes to a list of messages, or in old versions that list.

`log` replays it, but keeps what Gemini CLI removes afterwards. `reader` makes entries of the
messages, with `prompts` and `results`. A file does not name its folder, so `project` finds that.
"""
