"""Tells which repository a session worked in, whether or not its folder still exists.

A session gives a `place`. `memory` keeps the places for good, with what `looking` saw of them on
disk and what the user decided. From that and the `layouts` of paths, `trees` finds each place's
working tree, and `grouping` joins the trees into projects. The result is an `atlas`, which
selection, the cut and the statistics all ask. `matching` applies a typed folder to it, with
`strays` for folders of which nothing is known, and `known` keeps it up to date.
"""
