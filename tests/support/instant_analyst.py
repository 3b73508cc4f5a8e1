"""A `command` analyst that answers well at once. Each prompt is appended to $PROMPT_LOG."""

import json
import os
import sys

from support.answers import answer_to

prompt = sys.stdin.read()
with open(os.environ["PROMPT_LOG"], "a") as log:
    log.write(json.dumps(prompt) + "\n")
print(answer_to(prompt))
