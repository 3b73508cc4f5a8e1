"""Knows which sessions exist, and which of them a run selects.

`sources` names the folders to search. For each, `index` keeps a disposable SQLite `store` with a
`Listing` of every session, and an `inventory` brings it up to date: it walks the folder and has
workers `scan` what changed. Each `consumer`, such as the statistics, sees the entries of that one
parse. `archived` says when a copy in the archive stands in for a deleted session.
`projects` tells which repository a session worked in. `selection` picks listings by project
and time, and `pins` fixes them as they are for a run.
"""
