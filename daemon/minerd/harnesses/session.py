"""What an open session offers, however its harness stores it. All that is above sees only this."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from minerd.harnesses.entry import Entry, Header


class NotASession(Exception):
    """The file is of some other kind. It is passed over quietly."""


class Unusable(Exception):
    """It is meant to be a session, but none of it can be used. The message says why."""


class SessionDeleted(FileNotFoundError):
    """Its file is gone, or its database no longer holds it."""


class Snapshot(NamedTuple):
    """A session as one read found it. A later read, told to stop there, must find the same."""

    identity: str  # The session's.
    length: int  # The bytes that were read, to the last whole record.
    digest: str
    end: str = ""  # Where the read ended, in the format's own terms, if `length` does not say.


class Session(Protocol):
    header: Header
    # Every path to the session gives the same one, and what replaces the session has another.
    identity: str

    def entries(self, *, fingerprints: bool = False) -> Iterator[Entry]:
        """Call it once. After `resume` it may raise BranchedEarlier."""

    def resume(self, state: Any) -> bool:
        """Skip what the read that gave `state` took, if that still stands."""

    # The rest are called once the entries are exhausted.

    def abandoned(self) -> list[tuple[int, int]]:
        """The first and last index of each stretch of entries that is off the final path."""

    def snapshot(self) -> Snapshot:
        """It covers the whole session, also after `resume`."""

    def resume_state(self) -> object | None:
        """It is pickled, and holds no conversation text. With None, the next read starts afresh."""


def source_of(path: str, key: str) -> str:
    """How runs and people name a session: by its file and, in a database, its key."""
    return f"{path}#{key}" if key else path


def under(*roots: str) -> Callable[[str], bool]:
    """Tells whether a source is in one of these. A root is a folder, or one database."""
    starts = tuple(start for root in roots for start in (f"{root.rstrip('/')}/", f"{root}#"))
    return lambda source: source.startswith(starts) or source in roots
