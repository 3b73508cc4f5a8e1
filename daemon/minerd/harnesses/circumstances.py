"""What a reader can see of a session besides its bytes. It blocks."""

import os
from functools import cache

from minerd.harnesses.file import present


class Circumstances:
    """Tells, without reading a file, that a second read would give what the first one gave."""

    def __init__(self) -> None:
        self._owners = cache(self._owners_of)

    def of(self, path: str, key: str) -> str:
        """A database changes with each of its sessions, so there only a session's digest tells."""
        try:
            info = os.stat(path)
        except OSError:
            return f"missing {self._owners(os.path.dirname(path))}"
        stamp = "" if key else f"{info.st_ino}:{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"
        return f"{stamp} {self._owners(os.path.dirname(path))}"

    def _owners_of(self, folder: str) -> str:
        """A file is a subagent's, or no session at all, if a folder above is named after one."""
        if not os.path.basename(folder):
            return ""
        is_owned = any(present([f"{folder}.jsonl"]))
        return f"{self._owners(os.path.dirname(folder))}{is_owned:d}"
