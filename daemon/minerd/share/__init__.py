"""Sessions that someone shared from Pi.

`service` has a worker fetch a gist or read a file into the `cache`. From there `views` gives pages
to an agent, `summary` asks a model, and `imports` adds the session to the user's history. What a
worker imports to load or import one is free of pydantic, which would treble its start.
"""
