"""Whatever would be a second, hand-kept copy of a table is written from that table here.

`tables` copies the daemon's tables into the protocol, and makes the models of the statistics
views. `bindings` gathers what the families and the commands declare. `pages` fills in the docs and
the Pi extension's manifest.
"""
