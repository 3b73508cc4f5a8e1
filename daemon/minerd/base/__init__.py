"""What every stage needs and none owns. It imports nothing else of the daemon.

`disk` makes every write private, atomic and flushed, and `run_format` versions a run's documents.
`caller` is the client on whose behalf work is done. The rest are settings, logs, templates, times
and small tools for text.
"""
