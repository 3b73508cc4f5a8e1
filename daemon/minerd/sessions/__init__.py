"""Lists sessions and shows one. It needs the catalog and the sessions' files, and no other index.

`directory` finds a session by what a person typed, and knows its short name, its parent and its
subagents. Workers read the text: `first_prompts` for a list, and `pages` for one session, both
from a `session_file`. `resuming` words the command that a harness supplies.

For agents, `approvals` keeps which projects they may read, `handles` names a place in a session
without its path, and `marking` sets history apart from instructions.
"""
