"""The history of Claude Code.

`header` recognises a transcript, and `side_files` the files that only look like one. `reader`
numbers the entries and follows rewinds. `answers` reads what the model sent, and `responses` tells
which records make one response. Of what is stored as the user's, `inputs` reads prompts, `results`
tools' results and `questions` the answers within those; `origins` tells who wrote a prompt.
`copies` tells the entries that a fork or a resume wrote again.
"""
