"""The marks that the cut puts into a session's own text.

They are for readers alone: the ledger says what they say, so no signal depends on them. But a
model's analysis is reused only for the very same snippet, so a change here makes users pay again.
"""

SHELL_PROMPT = "$ "
LINE_BREAK = " ⏎ "
WAITING = "\n# waiting for the command that was started earlier"
RESULT_SIZE = "[result: {}]"
LEFT_OUT = "[… {} left out]"
BRIEFLY_LEFT_OUT = "[… {}]"
IMAGES = "[{} left out]"
PASTE_START, PASTE_END = "[pasted]", "[end of paste]"
TEMPLATE = "[template]"
PASTED_AGAIN = "[pasted again]"
ACTIVITY = "[{}]"
INTERRUPTED = "[interrupted by the human]"
SILENT_PROVIDER = "[the provider failed without a message]"
