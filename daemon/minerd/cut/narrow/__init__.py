"""The detail level `prompts`, which is made from the passages of a wider cut and reads no source.

`exchanges` keeps the human's words of a session, and just enough around each to judge it.
`activity` sums up the calls between two prompts, and `excerpts` shortens passages. `job` packs many
sessions into each task, and accounts for what it left out.
"""
