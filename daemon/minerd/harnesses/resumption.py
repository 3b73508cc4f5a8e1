"""What a harness is told of a session, and what it answers, about resuming it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Stored(NamedTuple):
    """A session whose file exists. All but the path comes from history, and is untrusted."""

    path: Path
    key: str
    session_id: str
    folder: str  # Where it ran.


class Resumption(NamedTuple):
    arguments: Sequence[str] = ()  # With none, `note` says why it cannot be resumed.
    note: str = ""
