"""The command that goes on with a session in its harness, as a shell takes it."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from minerd.base.caller import Caller
from minerd.catalog.listing import Listing
from minerd.harnesses.resumption import Stored
from minerd.harnesses.table import HARNESSES
from minerd_protocol._wording.formats import printable
from minerd_protocol.session import ResumeCommand


def resume_command(item: Listing, caller: Caller) -> ResumeCommand:
    """Blocks."""
    harness = next(each for each in HARNESSES if each.name == item.harness)
    if not os.path.exists(item.path):
        return _none(f"{harness.title} no longer has this session's file, so it cannot resume it.")
    stored = Stored(Path(item.path), item.key, item.session_id, item.project)
    arguments, note = harness.resume(stored, caller.environment, caller.cwd)
    if not arguments:
        return _none(note)
    folder = item.project if os.path.isabs(item.project) and os.path.isdir(item.project) else None
    if not all(map(_can_be_shown, [*arguments, folder or ""])):
        return _none("Its path holds control characters, so no command is safe to copy.")
    command = _quoted(arguments)
    if folder:
        command = f"{_quoted(['cd', folder])} && {command}"
    else:
        gone = "The folder that it ran in is not here, so run this where the work is now."
        note = f"{gone} {note}".strip()
    return ResumeCommand(command=command, arguments=list(arguments), folder=folder, note=note)


def _none(why: str) -> ResumeCommand:
    return ResumeCommand(command=None, note=why)


def _can_be_shown(word: str) -> bool:
    return printable(word) == word and "\n" not in word and "\t" not in word


def _quoted(words: Iterable[str]) -> str:
    """A backslash stays outside the quotes, since fish takes it for an escape even within them."""
    return " ".join("\\\\".join(map(shlex.quote, word.split("\\"))) for word in words)
