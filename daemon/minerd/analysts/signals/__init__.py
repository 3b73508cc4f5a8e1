"""The built-in analyst: rules over the cut, with no model.

A signal finds one kind of finding, and `table.py` lists them all. Each has a `detect`, which turns
one session's passages into drafts, and a `group`, which merges a whole run's findings of its kind.
Those in `human/` read what the human typed, and those in `failures/` read calls and errors.
They take facts from the ledger's fields and the session's own text, never from the cut's wording.
"""
