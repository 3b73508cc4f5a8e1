"""Who does a run's tasks.

`analyst` says what every analyst is, `table` lists them, and `choice` settles one for a run.
`signals` applies built-in rules in workers. Those in `programs`, and `command`, send each task to a
language model, by the common code in `model`. A `coordinator` fetches its tasks itself, through
`task.*`.
"""
