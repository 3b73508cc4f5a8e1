"""Reads a compressed session file as if it were plain."""

import importlib
import io
import sys
from typing import Any, BinaryIO

from minerd.harnesses.session import Unusable

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_MODULE = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


def zstd() -> Any:
    return importlib.import_module(_ZSTD_MODULE)


class Decompressed(io.RawIOBase):
    """A Zstandard file as a stream. Raises Unusable."""

    def __init__(
        self, file: BinaryIO, if_damaged: str = "its compressed data is damaged or cut off"
    ) -> None:
        try:
            self._zstd = zstd()
        except ImportError:
            raise Unusable(f"it is compressed, and {_ZSTD_MODULE} is not installed") from None
        self._if_damaged = if_damaged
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
            raise Unusable(self._if_damaged) from None
