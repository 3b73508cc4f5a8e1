"""The history of Pi and its forks.

`reader` follows the records' parent links, and `messages` turns each record into an entry.
`questions` finds the human's answers within a tool's result. `export` finds the same records in an
HTML page. `unpack` and `replay` serve `miner share`, which needs the records themselves.
"""
