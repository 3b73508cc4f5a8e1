"""Starts the daemon and its workers, and puts the parts together.

`foreground` takes the user's lock and the socket. `lifetime` then serves until it is told to stop,
with the services that `wiring` builds. `consumers` lists who sees the catalog's parse, and `worker`
is the entry point of every worker process.
"""
