"""Reads each harness's history into the same entries, so that nothing above knows a format.

`table` lists the harnesses. Each has a package, in which `harness` says where its history lies and
`formats` how it is stored: as JSON lines, as a document, or in a database. `file.open_session` asks
the formats whose a file is, and gives a `Session`, which streams `Entry` objects. A reader numbers
entries and cycles with `Tree` if every record names its parent, and otherwise with `Flow`.
"""
