"""The three ways in which a harness can store sessions. Its `formats` module lists its own."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple, Protocol, runtime_checkable

from minerd.harnesses.entry import Entry, Header
from minerd.harnesses.records import Parsed, Record
from minerd.harnesses.session import Session, Snapshot


class Reader(Protocol):
    """Turns one session's records into entries, and holds all that carries over between them."""

    def entries(self, records: Iterable[tuple[int, Parsed]], fingerprints: bool) -> Iterator[Entry]:
        """Each record comes with its line."""

    def abandoned(self) -> list[tuple[int, int]]:
        """The first and last index of each stretch of entries that is off the final path."""

    def for_resuming(self) -> "Reader | None":
        """A small copy, free of conversation text, that can go on after an append."""


@dataclass(frozen=True, kw_only=True)
class LineFormat:
    """A file is one session, with a JSON record on each line. It may be compressed."""

    is_record: Callable[[Record], bool]  # It tells a whole record from a part of a torn one.
    # It is asked after each of a file's first records, with all of them so far.
    find_header: Callable[[Sequence[Record]], Header | None]
    reader: Callable[[str, Header], Reader]  # It is given the file's path.
    # It is asked once, if no format has found a header that way.
    find_bare_header: Callable[[Sequence[Record]], Header | None] = lambda _: None
    # A file that has such a record and no header is damaged, and not of some other kind.
    needs_header: Callable[[Record], bool] = lambda _: False
    # Such records do not count toward the few within which a header must come.
    may_precede_header: Callable[[Record], bool] = lambda _: False
    # It adds what only the file's path, or a file beside it, can tell.
    complete_header: Callable[[str, Header, Sequence[Record]], Header] = lambda _, header, __: (
        header
    )
    # The harness keeps the file at this path for a session. It is none itself, whatever it holds.
    is_side_file: Callable[[str], bool] = lambda _: False


class ParsedDocument(NamedTuple):
    header: Header
    records: Iterable[tuple[int, Parsed]]
    reader: Reader


@dataclass(frozen=True, kw_only=True)
class DocumentFormat:
    """A file is one session, and is read whole."""

    noun: str  # Messages call such a file so.
    # It is given the file's first few bytes, and a stream at its start that may have no descriptor.
    # It raises NotASession to rule out all formats.
    recognises: Callable[[bytes, BinaryIO], bool]
    parse: Callable[[str, bytes], ParsedDocument]  # It is given path and content. Raises Unusable.


class DatabaseSession(NamedTuple):
    """One of the sessions in a database, as far as is known without reading it."""

    key: str  # It is unique in the database, lasting, and not empty.
    stamp: str  # It changes whenever the session does.
    size: int  # A rough one will do. It spreads the work and drives the progress bar.


class DatabaseFormat(Protocol):
    """One live file holds many sessions. An entry's `line` counts its session's records from 1.

    The methods raise Unusable for damage, and OSError for what may pass, such as a lock.
    """

    def recognises(self, path: str, top: bytes) -> bool:
        """Go by the name and the first bytes: a "no" stands until the file itself changes."""

    def stamp(self, path: str) -> str:
        """It changes with any write, also one that has reached only a write-ahead log.

        The daemon calls it for every query, so it should cost no more than a `stat` or two.
        """

    def sessions(self, path: str) -> Iterable[DatabaseSession]: ...

    def keys(self, path: str) -> Collection[str]:
        """Those of `sessions`, but quickly."""

    def open(
        self, path: str, key: str, max_record_bytes: int, until: Snapshot | None
    ) -> AbstractContextManager[Session]:
        """With `until`, leave out what was added since then. Raises SessionDeleted."""


@runtime_checkable
class Exporting(Protocol):
    """A database whose sessions the archive can keep, each as a file."""

    def export(self, path: str, key: str, max_record_bytes: int) -> Iterator[bytes]:
        """One of the harness's formats reads it, with the same lines and fingerprints."""


Format = LineFormat | DocumentFormat | DatabaseFormat
