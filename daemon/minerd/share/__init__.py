"""Sessions that someone shared from Pi.

What a worker imports to load or import one is free of pydantic, which would treble its start.
"""
