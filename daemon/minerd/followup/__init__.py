"""Tells whether acting on a finding helped.

`marks` keeps what the user applied or dismissed. A repeat inherits `earlier`, which `snapshot`
makes and `relocation` brings up to date. `past` tells which of its sessions are gone, and `lineage`
follows its findings, if need be by their `gist`. `tracks` joins each finding's occurrences, past
and present. `splits` finds the moment of a change, `comparison` takes each track's rate on both
sides of it, `significance` says whether the two differ by more than chance, and `notes` what to
bear in mind.
"""
