"""The history of Copilot CLI: a file of events for each session, its subagents' included.

`reader` makes entries of them. `results` has how a call ended, and `tokens` counts each call once.
"""
