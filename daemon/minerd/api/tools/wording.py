"""Errors are worded for the command line. A model that followed them would go round the dialogs."""

import re

from pydantic.alias_generators import to_camel

_TOOLS = {
    "task next": "miner_next_task",
    "task report": "miner_report_output",
    "resume": "miner_resume_run",
    "cancel": "miner_abort",
    "show": "miner_inspect_run",
    "watch": "miner_wait",
    "runs": "miner_browse_workdir",
    "repair": "miner_repair_folder",
    "delete": "miner_delete_run",
    "mark": "miner_mark_finding",
    "again": "miner_run_again",
    "mine": "miner_start",
    "projects": "The list from miner_start",
}
_COMMAND = re.compile(rf"`miner ({'|'.join(_TOOLS)})\b[^`]*`")
_FLAG = re.compile(r"(?<=\s)--([a-z-]+)|^--([a-z-]+)")
_WHOLE = {
    "with --at DATE or --at GIT_REV": "in `at`, as a date or a git revision",
    "Name it with --command, or choose": "Choose",
    "Act as its owner with --agent ID": "Go back to the session that owns it",
    "Pass one with --command, such as 'claude -p'": "The user can name one in config.toml",
    "rpc.discover describes each method's parameters": "See the tool's schema",
    "`pi --list-models`": "Pi's /model",
}


def for_tools(text: str) -> str:
    for phrase, instead in _WHOLE.items():
        text = text.replace(phrase, instead)
    text = _COMMAND.sub(lambda command: _TOOLS[command[1]], text)
    return _FLAG.sub(lambda flag: to_camel((flag[1] or flag[2]).replace("-", "_")), text)
