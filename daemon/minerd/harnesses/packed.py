"""Sessions that are not stored as plain lines: Pi's HTML exports, and compressed files."""

import importlib
import io
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

from minerd.harnesses.digest import ChainedDigest
from minerd.harnesses.pi import export
from minerd.harnesses.records import Parsed

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_MODULE = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


class BadArchive(Exception):
    """The message says why it cannot be unpacked."""


class Decompressed(io.RawIOBase):
    """A Zstandard file as a stream. Raises BadArchive."""

    def __init__(self, file: BinaryIO) -> None:
        try:
            self._zstd = importlib.import_module(_ZSTD_MODULE)
        except ImportError:
            raise BadArchive(f"it is compressed, and {_ZSTD_MODULE} is not installed") from None
        self._stream = self._zstd.ZstdFile(file)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return int(self._stream.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._stream.readinto1(buffer))
        except (EOFError, self._zstd.ZstdError):
            raise BadArchive("its compressed data is damaged or cut off") from None


class ExportRecords:
    """The records of an export. All are on one line of the page. Raises BadExport."""

    def __init__(self, file: BinaryIO, length: int) -> None:
        page = file.read(length)
        decoded = export.decode(page)
        self.header = decoded.header
        self.digest = ChainedDigest()
        self.digest.update(page)
        self._entries = decoded.entries
        self._line = page.count(b"\n", 0, page.find(b"session-data")) + 1

    def __iter__(self) -> Iterator[tuple[int, Parsed]]:
        for value in (self.header, *self._entries):
            yield self._line, value if isinstance(value, dict) else "not a JSON object"
