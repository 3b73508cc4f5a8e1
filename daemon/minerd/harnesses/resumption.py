"""What a harness is told of a session, and what it answers, about resuming it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


class Stored(NamedTuple):
    """A session whose file exists."""

    path: Path  # It is absolute, so it cannot pass for an option.
    key: str
    session_id: str  # It comes from history, and can.
    has_folder: bool  # The folder that it ran in is still there.

    @property
    def is_plain(self) -> bool:
        """It is neither compressed nor exported."""
        return self.path.suffix == ".jsonl"


class Resumption(NamedTuple):
    arguments: Sequence[str] = ()  # With none, `note` says why it cannot be resumed.
    note: str = ""
    first: Sequence[str] = ()  # A command that must run before.


def is_uuid(text: str) -> bool:
    return _UUID.fullmatch(text) is not None
