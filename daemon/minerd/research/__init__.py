"""Answers one question in a separate Pi, so that the caller's context stays small.

`service` limits how many run at once. `research` gives each a `scratch` folder and a `child`, whose
`transcript` yields progress and then the answer. The child ends when its request does.
"""
