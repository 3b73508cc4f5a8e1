"""A full-text index of redacted history, and the searches that it answers.

`index` is the catalog's consumer, and all that is loaded until someone searches. In a worker, its
`sink` turns a session's entries into `passages` and writes them to the `store`, an SQLite file
with an FTS5 table. `words` gives text and queries the same form.

`query` reads what was typed. `matches` fetches what fits it, `ranking` orders that, and `excerpt`
shows each hit. `finding` puts those together.
"""
