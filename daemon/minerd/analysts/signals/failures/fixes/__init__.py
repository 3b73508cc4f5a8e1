"""Fixes that a history shows working.

`search.py` compares a failure with the calls after it. Each fix that it sees travels in the draft's
key to `votes.py`, which proposes the one that worked in most sessions. `contradictions.py` then
withdraws a rule against something that works after all.
"""
