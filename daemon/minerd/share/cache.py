"""Loaded sessions, one folder each, named after their origin and content. All of it blocks.

A folder appears whole and never changes, so pages that are read minutes apart still fit together.
"""

import codecs
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from minerd.base import disk
from minerd.harnesses.pi.unpack import SharedSession
from minerd_protocol.errors import InvalidParams, ShareNotFound

_DOCUMENT, _SESSION = "document.json", "session.jsonl"
# With a new number, folders in an earlier layout count as absent.
_MANIFEST = "manifest-1.json"

# Backups pass over a folder with this tag, and so does the search for sessions.
_TAG, _TAG_SIGNATURE = "CACHEDIR.TAG", b"Signature: 8a477f597d28d172789f06886806bc55\n"

_HOUR = 3600
_GIST_SECONDS = 30 * 24 * _HOUR
# So long, a folder may have a reader. A local file is kept no longer, since it can be read again.
_IN_USE_SECONDS = _HOUR
_MOST_BYTES = 1 << 30


Parts = dict[str, tuple[str, int, int]]  # File, start and length.


@dataclass(frozen=True)
class Manifest:
    share_id: str
    gist_id: str | None
    source_bytes: int
    facts: dict[str, Any]  # More fields of `Shared`.
    parts: Parts


@dataclass(frozen=True)
class Cache:
    root: Path

    def open(self, share_id: str) -> Manifest:
        if manifest := self._manifest(share_id):
            os.utime(self.root / share_id)
            return manifest
        raise ShareNotFound(f"The share {share_id} is not in the cache.", "Load it again.")

    def session_file(self, share_id: str) -> Path:
        self.open(share_id)
        return self.root / share_id / _SESSION

    def latest(self, url: str) -> Manifest | None:
        with suppress(OSError, ShareNotFound):
            return self.open(os.readlink(self._pointer(url)))
        return None

    def read(
        self, share_id: str, part: str, offset: int, limit: int
    ) -> tuple[str, int | None, int]:
        """A page's text, the offset of the next, and the length of the part."""
        name, start, length = self.open(share_id).parts[part]
        with open(self.root / share_id / name, "rb") as file:
            file.seek(start + min(offset, length))
            data = file.read(max(0, min(limit, length - offset)))
        with suppress(UnicodeDecodeError):
            text, used = codecs.utf_8_decode(data)  # It leaves a character that the limit split.
            if offset <= length:
                end = offset + used
                return text, end if end < length else None, length
        hint = "Start at 0, and go on with each page's nextOffset."
        raise InvalidParams(f"No page of {part} starts at {offset}.", hint)

    def put(self, manifest: Manifest, session: SharedSession, url: str | None) -> Manifest:
        """Fills in the manifest's parts. `url` is the gist's, by which `latest` finds it."""
        share_id = manifest.share_id
        disk.make_folders(self.root)
        disk.write_staged(self.root / _TAG, _TAG_SIGNATURE)
        stage, folder = Path(tempfile.mkdtemp(dir=self.root)), self.root / share_id
        try:
            manifest.parts.update(_write_parts(stage, session))
            disk.write_staged(stage / _MANIFEST, _json(asdict(manifest)))
            for file in stage.iterdir():
                disk.flush(file)
            if url:
                (stage / "pointer").symlink_to(share_id)
                os.replace(stage / "pointer", self._pointer(url))
            if not self._manifest(share_id):
                shutil.rmtree(folder, ignore_errors=True)
                with suppress(OSError):  # Another load of the same session may have won.
                    stage.rename(folder)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
        return self.open(share_id)

    def prune(self) -> None:
        """Drops what has gone unused, then the least recently used until the rest fits."""
        found = []
        for path in self.root.glob("*"):
            with suppress(OSError):
                if path.is_dir() and not path.is_symlink():
                    size = sum(file.lstat().st_size for file in path.iterdir())
                    found.append((time.time() - path.stat().st_mtime, size, path))
        kept = 0
        for age, size, path in sorted(found):
            manifest = self._manifest(path.name)
            wanted = manifest and manifest.gist_id and age < _GIST_SECONDS
            if age < _IN_USE_SECONDS or (wanted and kept + size <= _MOST_BYTES):
                kept += size
                continue
            shutil.rmtree(path, ignore_errors=True)
            for pointer in self.root.glob("*.gist"):
                with suppress(OSError):
                    if os.readlink(pointer) == path.name:
                        pointer.unlink()

    def _pointer(self, url: str) -> Path:
        return self.root / f"{disk.digest(url.encode())[:32]}.gist"

    def _manifest(self, share_id: str) -> Manifest | None:
        """None if anything is missing or cut short: a cache may be cleaned at any time."""
        folder = self.root / share_id
        with suppress(OSError, ValueError, TypeError):
            manifest = Manifest(**json.loads((folder / _MANIFEST).read_bytes()))
            parts = manifest.parts.values()
            if all((folder / name).stat().st_size >= at + length for name, at, length in parts):
                return manifest
        return None


def _write_parts(folder: Path, session: SharedSession) -> Parts:
    """Entry by entry, since joining them would hold the session in memory once more."""
    with _created(folder / _SESSION) as file:
        start = file.write(session.header + b"\n")
        file.writelines(entry + b"\n" for entry in session.entries)
        parts = {"entryLines": (_SESSION, start, file.tell() - start)}
    members: dict[str, Iterable[bytes]] = {
        "header": [session.header],
        "entries": _array(session.entries),
        "leafId": [_json(session.leaf_id)],
        "systemPrompt": [_json(session.system_prompt)],
        "tools": _array([_json(tool) for tool in session.tools or ()]),
    }
    with _created(folder / _DOCUMENT) as file:
        for name, pieces in members.items():
            file.write(f'{"," if file.tell() else "{"}\n"{name}": '.encode())
            start = file.tell()
            file.writelines(pieces)
            parts[name] = (_DOCUMENT, start, file.tell() - start)
        file.write(b"\n}")
        parts["document"] = (_DOCUMENT, 0, file.tell())
    return parts


def _created(path: Path) -> BinaryIO:
    return open(path, "xb", opener=partial(os.open, mode=0o600))


def _array(items: list[bytes]) -> Iterator[bytes]:
    for position, item in enumerate(items):
        yield b",\n" if position else b"[\n"
        yield item
    yield b"\n]" if items else b"[]"


def _json(value: object) -> bytes:
    # The handler writes a lone surrogate just as JSON escapes it.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")
