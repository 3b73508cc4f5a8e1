"""Child processes, none of which outlives whoever started it.

A `pool` runs jobs in workers, a `crew` keeps them for several steps, and `oneshot` runs another
program under a `keeper` that ends all it leaves behind. All start theirs through `children`.
`identity` tells a process from any other with its pid, and `marked` finds what a dead daemon's run
has left running.
"""
