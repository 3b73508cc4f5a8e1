"""Tells whether acting on a finding helped.

`marks` keeps what the user applied or dismissed, and `lineage` follows findings into a repeat of
their run. `splits` finds the moment of a change, `comparison` takes each finding's rate on both
sides of it, and `significance` says whether the two differ by more than chance.
"""
