"""Turns a finding into a change that an agent obeys, and tells which rules are in force.

`proposals` takes a finding's words from `wording` and its place from `destination`, and has
`rule_change` or `skill_change` fill a `draft`. That becomes a `record`, whose edits `patch` shows.
Once a person accepts it, `journal` has `files` write them. `undo` works out the way back.

`rule_book` has the rules that are in force, and `reminders` finds where they were said again.
"""
