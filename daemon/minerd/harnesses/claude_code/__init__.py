"""The history of Claude Code.

`reader` joins the records of one response and follows rewinds. `answers` reads what the model sent,
`inputs` sorts the human's words from all else that is stored as the user's, and `copies` tells the
entries that a fork or a resume wrote again.
"""
