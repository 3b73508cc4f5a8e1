"""Lets a layer above see the entries of the catalog's parse, so that a file is parsed once."""

from collections.abc import Iterator
from typing import Any, Protocol

from minerd.harnesses.entry import Entry, Header


class Tap(Protocol):
    """Travels to a worker with its job, and back."""

    # A file that was last read under another epoch is read again from its start.
    epoch: str

    def follow(
        self, path: str, header: Header, entries: Iterator[Entry], memo: bytes
    ) -> Iterator[Entry]:
        """Passes the entries on. `memo` is empty, or from the read that this one continues."""

    def keep(self, *, resumable: bool) -> bytes:
        """The file just followed counts. Returns the memo for the next read."""


class TapOwner(Protocol):
    async def tap(self) -> Tap | None:
        """None while nothing is wanted."""

    async def take(self, tap: Any) -> bool:
        """Whether what the tap saw is safely stored."""
