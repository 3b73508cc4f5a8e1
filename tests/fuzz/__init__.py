"""Fuzz targets. Each module's `check(random, folder)` makes one input and asserts what must hold.

pytest gives them a seeded generator, and `python -m fuzz` one whose choices atheris steers.
"""

TARGETS = (
    "framing",
    "sessions",
    "recordings",
    "databases",
    "exports",
    "findings",
    "times",
    "links",
)
