"""The command that goes on with a session in its harness, as a shell takes it."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from minerd.base.caller import Caller
from minerd.catalog.listing import Listing
from minerd.harnesses.copies import SUFFIX, copy_of
from minerd.harnesses.known_formats import known_formats
from minerd.harnesses.resumption import Stored
from minerd.harnesses.table import HARNESSES
from minerd_protocol._wording.formats import printable
from minerd_protocol.session import ResumeCommand

_NO_FOLDER = "The folder that it ran in is not here, so run this where the work is now."


def resume_command(item: Listing, caller: Caller) -> ResumeCommand:
    """Blocks."""
    harness = next(each for each in HARNESSES if each.name == item.harness)
    if item.archived:
        return _none(f"Only the archive has it. {_how_to_restore(item, harness.title)}".strip())
    if not os.path.exists(item.path):
        return _none(f"{harness.title} no longer has this session's file, so it cannot resume it.")
    folder = item.project if os.path.isabs(item.project) and os.path.isdir(item.project) else None
    stored = Stored(Path(item.path), item.key, item.session_id, has_folder=bool(folder))
    arguments, note, first = harness.resume(stored, caller.environment, caller.cwd)
    if not arguments:
        return _none(note)
    steps = [step for step in (["cd", folder] if folder else (), first, arguments) if step]
    if not all(_can_be_shown(word) for step in steps for word in step):
        return _none("Its path holds control characters, so no command is safe to copy.")
    return ResumeCommand(
        command=" && ".join(map(_quoted, steps)),
        arguments=list(arguments),
        first=list(first),
        folder=folder,
        note=note if folder else f"{_NO_FOLDER} {note}".strip(),
    )


def _how_to_restore(item: Listing, harness: str) -> str:
    if not _can_be_shown(item.path):
        return ""
    copy, plain = copy_of(item.path), item.path.removesuffix(SUFFIX)
    if item.harness in known_formats().databases and "#" in item.name:
        file = _quoted([f"{item.name.rpartition('#')[2]}.json"])
        return f"To resume it, import this into {harness}: {_quoted(['zstdcat', copy])} > ./{file}"
    steps = f"{_quoted(['mkdir', '-p', os.path.dirname(plain)])} && {_quoted(['zstdcat', copy])}"
    return f"To resume it in {harness}, first put it back: {steps} > {_quoted([plain])}"


def _none(why: str) -> ResumeCommand:
    return ResumeCommand(command=None, note=why)


def _can_be_shown(word: str) -> bool:
    return printable(word) == word and "\n" not in word and "\t" not in word


def _quoted(words: Iterable[str]) -> str:
    """A backslash stays outside the quotes, since fish takes it for an escape even within them."""
    return " ".join("\\\\".join(map(shlex.quote, word.split("\\"))) for word in words)
