"""Remembers that the archive was offered, so that it is offered once. It blocks."""

from contextlib import suppress
from pathlib import Path

from minerd.base import disk


class Offers:
    """A notice may have gone to a script or an agent, so a person is still asked once after it."""

    def __init__(self, state: Path) -> None:
        self._told, self._asked = state / "archive-mentioned", state / "archive-offered"

    def is_due(self, *, asking: bool) -> bool:
        return not self._asked.exists() and (asking or not self._told.exists())

    def note(self, *, asking: bool) -> None:
        with suppress(OSError):  # A full disk only has it offered again.
            disk.write(self._asked if asking else self._told, b"")
