"""Reads a compressed session file as if it were plain."""

import importlib
import io
import sys
from typing import Any, BinaryIO

from minerd.harnesses.session import Unusable

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_MODULE = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


class Decompressed(io.RawIOBase):
    """A Zstandard file as a stream. Raises Unusable."""

    def __init__(self, file: BinaryIO) -> None:
        try:
            self._zstd = importlib.import_module(_ZSTD_MODULE)
        except ImportError:
            raise Unusable(f"it is compressed, and {_ZSTD_MODULE} is not installed") from None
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
            raise Unusable("its compressed data is damaged or cut off") from None
