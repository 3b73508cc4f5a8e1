"""The patch format of OpenAI's models, which several harnesses offer as a tool."""

import re

from minerd.harnesses.entry import ToolCall

PATCH_START = "*** Begin Patch"
_PATCHED_FILE = re.compile(r"\*\*\* (Add|Update|Delete) File: (.+)")
_FILES_NAMED = 3


def apply_patch_to(call: ToolCall, patch: str) -> None:
    """Makes the call an edit or a write, filed under the patch's first file."""
    files: dict[str, str] = {}
    hunks: list[tuple[list[str], list[str]]] = [([], [])]
    for line in patch.partition(PATCH_START)[2].partition("\n*** End Patch")[0].split("\n"):
        if file := _PATCHED_FILE.match(line):
            files[file[2].strip()] = file[1]
        if line.startswith(("-", "+")):
            hunks[-1][line[0] == "+"].append(line[1:])
        elif any(hunks[-1]):
            hunks.append(([], []))
    if not files:
        return
    call.action = "write" if set(files.values()) == {"Add"} else "edit"
    call.target, *others = files
    call.changes = [("\n".join(old), "\n".join(new)) for old, new in hunks if old or new]
    if others:
        more = len(others) - _FILES_NAMED
        call.extent = ", ".join(others[:_FILES_NAMED]) + (f" and {more} more" if more > 0 else "")
