"""What a run is, who holds it, and what happens to it after a crash.

`record` is `run.json`, the only authority, and `states` has every move that it can make. The
`registry` holds the runs that this daemon works on. For any other, `verdict` asks the kernel if
its last runtime has stopped, and `recovery` and `ownership` act on the answer.
"""
