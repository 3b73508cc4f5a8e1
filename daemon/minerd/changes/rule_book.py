"""What is in force for a project, as it passes between the daemon and its workers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import xxhash

from minerd.catalog.pins import Pin

if TYPE_CHECKING:  # A worker that searches is spared pydantic.
    from minerd_protocol.rules import SinceBasis


def digest(*parts: object) -> str:
    return xxhash.xxh3_64_hexdigest(repr(parts).encode())


class Seat(NamedTuple):
    """A harness, and a folder in which it is started."""

    harness: str
    folder: Path


class Sitting(NamedTuple):
    """One of the project's sessions."""

    pin: Pin
    seat: Seat
    last: int  # When its last cycle began.


@dataclass(slots=True)
class Standing:
    """A rule or a skill."""

    text: str
    path: Path
    lines: range
    tokens: int
    seats: frozenset[Seat]  # Those that load it.
    folders: frozenset[Path]  # Where it is meant to hold, loaded or not.
    since: int
    basis: "SinceBasis"
    lead_in: str = ""
    first_line: str = ""  # Its digest.
    # Only a skill has these.
    name: str = ""
    steps: Sequence[str] = ()
    file_tokens: int = 0
    # Only what was applied from a finding has these.
    finding_id: str | None = None
    change_id: str | None = None
    key: str | None = None
    quotes: Sequence[str] = ()

    @property
    def identity(self) -> str:
        return digest(str(self.path), self.name or self.text)

    @property
    def meaning(self) -> str:
        """A digest of all that decides whether it is said in a session."""
        where = self.since, sorted(self.folders)
        return digest(self.text, self.lead_in, self.steps, self.key, self.quotes, where)


@dataclass(slots=True)
class LoadedFile:
    path: Path
    is_users_own: bool = False
    # Each with the bytes that it reads, if that is not all.
    seats: dict[Seat, int | None] = field(default_factory=dict)
    tokens: int = 0


@dataclass(slots=True)
class RuleBook:
    files: list[LoadedFile] = field(default_factory=list)
    standing: list[Standing] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
