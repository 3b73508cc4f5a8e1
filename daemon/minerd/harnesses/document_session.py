"""A session whose file is read whole."""

from collections.abc import Iterator

from minerd.harnesses.digest import ChainedDigest
from minerd.harnesses.entry import Entry
from minerd.harnesses.formats import DocumentFormat
from minerd.harnesses.session import Snapshot


class DocumentSession:
    def __init__(self, path: str, content: bytes, identity: str, format: DocumentFormat) -> None:
        self.identity = identity
        self.header, self._records, self._reader = format.parse(path, content)
        self._digest = ChainedDigest()
        self._digest.update(content)

    def entries(self, *, fingerprints: bool = False) -> Iterator[Entry]:
        return self._reader.entries(self._records, fingerprints)

    def abandoned(self) -> list[tuple[int, int]]:
        return self._reader.abandoned()

    def snapshot(self) -> Snapshot:
        return Snapshot(self.identity, self._digest.length, self._digest.hexdigest())

    def resume_state(self) -> None:
        return None

    def resume(self, state: object) -> bool:
        return False
