"""Holds what is released: it may grow, and may never shrink or narrow.

`collect` reads the public surface from the code, `snapshot/` has it as last frozen, and `compare`
lists what was lost between the two. `make surface` freezes additions.
"""
