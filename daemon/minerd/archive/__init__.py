"""Keeps a compressed copy of every session, for when its harness deletes it.

`service` answers the methods, and `keeper` syncs unasked. `syncing` finds what is due, and has
workers do the `copying`. `contents` lists what is there, `forgetting` removes some of it, and
`expiry` says when a harness will delete. `stored` has the files beside the copies.

Reading lies lower: `harnesses/copies.py` has the format, `open_session` turns to a copy when the
original is gone, and `catalog/archived.py` lists it. So nothing else needs to know of the archive.
"""
