"""The queue of work that every analyst shares.

The `board` knows which tasks are missing: first an analysis of each snippet, then the rounds of
synthesis that `planning` lays out. A `task` builds its prompt and checks an answer. `outputs`
commits an accepted one by writing `accepted.json`, after which it is never lost or done again.
"""
