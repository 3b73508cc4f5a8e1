"""A loaded session as a session file, for workers to read as they read any other."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from minerd.harnesses.file import open_session
from minerd.harnesses.session import NotASession, Session, Unusable
from minerd_protocol.errors import BadShareData


@dataclass(frozen=True)
class CachedSession:
    path: Path
    max_line_bytes: int

    @contextmanager
    def open(self) -> Iterator[Session]:
        hint = "miner share can still print its entries."
        with ExitStack() as stack:
            try:
                session = stack.enter_context(open_session(str(self.path), self.max_line_bytes))
            except (NotASession, Unusable):
                raise BadShareData("The session's header is not one of Pi's.", hint) from None
            if session.header.unsupported:
                raise BadShareData(f"{session.header.unsupported} is not supported.", hint)
            yield session


@dataclass(frozen=True)
class Contents:
    session_id: str
    project: str
    fingerprints: frozenset[int]


def contents_of(stored: CachedSession) -> Contents:
    with stored.open() as session:
        fingerprints = frozenset(entry.fingerprint for entry in session.entries(fingerprints=True))
        return Contents(session.header.session_id, session.header.project, fingerprints - {0})
