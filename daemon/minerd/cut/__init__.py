"""The cut: a selection of history, made into snippets that an analyst can read and cite.

`cutter.py` reads each pinned session in a worker. `render.py` turns its entries into passages,
which are redacted before they are shortened, and `pack.py` fills tasks with them. A task is stored
as `snippet.md`, which has the text, and `ledger.json`, which has the facts about each label.
`unchanged.py` copies what an earlier run has cut already.
`narrow/` makes the level `prompts` from such a cut.
`secrets/` first surveys each session for what to redact.
`stored.py` fixes the stored fields, and `finished.py` reads a cut back, checking every digest.
"""
