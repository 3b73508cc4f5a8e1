"""One call to a language model, as a child process that exits afterwards.

`reply` says what a `LanguageModel` offers and how a call can fail. `pi` and `command` are the two
kinds, and `retries` decides whether and when a failed call is made again. Nothing here knows of
runs, so `share` and `research` use it too.
"""
