"""A worker's job: it copies sessions into the archive, and checks the copies that are there.

A copy is written in full and flushed elsewhere, and only then renamed into place. The one that it
replaces is first set aside, unless the new one holds all that it held.
"""

import hashlib
import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

import orjson

from minerd.base import disk
from minerd.catalog.listing import Listing
from minerd.harnesses import copies
from minerd.harnesses.compressed import ZSTD_MAGIC, Decompressed, zstd
from minerd.harnesses.copies import Label, NewerCopy
from minerd.harnesses.file import open_archived, open_copy, open_regular
from minerd.harnesses.formats import Exporting
from minerd.harnesses.keys import key_of
from minerd.harnesses.known_formats import known_formats
from minerd.harnesses.session import NotASession, SessionDeleted, Unusable

_PIECE = 1 << 20
_LEVEL = 6
_WINDOW_LOG = 23  # Sessions repeat whole files, which the level's own window is too short for.
_ROOM_FOR_SIZES = 128  # In a label, for what is known only once the content is written.


class Target(NamedTuple):
    listing: Listing  # If it is archived, its copy is only checked.
    source: str


@dataclass
class CopyJob:
    earlier: str
    incoming: Path
    max_line_bytes: int
    targets: list[Target] = field(default_factory=list)
    size: int = 0


class Outcome(NamedTuple):
    # `passed` is for one that changed or vanished meanwhile. The next sync looks again.
    kind: Literal["copied", "current", "passed", "failed"]
    reason: str = ""


def copy_all(job: CopyJob) -> list[Outcome]:
    return [_attempt(target, job) for target in job.targets]


def is_unchanged(label: Label, info: os.stat_result) -> bool:
    marks = label["inode"], label["modifiedNs"], label["changedNs"]
    return marks == (info.st_ino, info.st_mtime_ns, info.st_ctime_ns)


def are_held(pairs: list[tuple[str, str]]) -> list[bool]:
    """For each pair, whether the second copy begins with all of the first, which can then go."""
    return [_is_held(*pair) for pair in pairs]


def _is_held(old: str, new: str) -> bool:
    with suppress(Unusable, OSError):
        return (
            (label := _label_of(old)) is not None and _begins_with(new, label) and _is_intact(new)
        )
    return False


def _attempt(target: Target, job: CopyJob) -> Outcome:
    """One that fails, as on a full disk, does not keep the smaller ones out."""
    staged = job.incoming / f"{os.getpid()}{disk.TEMPORARY_SUFFIX}"
    try:
        if not target.listing.archived:
            return (_export if target.listing.key else _copy)(target, job, staged)
        is_intact = _is_intact(copies.copy_of(target.listing.path))
        return Outcome("current") if is_intact else Outcome("failed", copies.DAMAGED)
    except (SessionDeleted, NotASession):
        return Outcome("passed")
    except Unusable as error:
        return Outcome("failed", str(error))
    except OSError as error:
        return Outcome("failed", f"it could not be copied: {error.strerror}")
    finally:
        with suppress(OSError):
            staged.unlink()


def _copy(target: Target, job: CopyJob, staged: Path) -> Outcome:
    path = target.listing.path
    copy = copies.copy_of(path)
    old = _label_of(copy)
    with open_regular(path) as file:
        info = os.fstat(file.fileno())
        if old and is_unchanged(old, info) and _is_intact(copy):
            _date(copy, old)
            return Outcome("current")
        marks = info.st_ino, info.st_mtime_ns, info.st_ctime_ns
        new = _write(staged, _label(target, *marks), _content(file, info))
        # An append meanwhile does no harm, but a rewrite could have given parts of two versions.
        is_torn = not is_unchanged(new, os.fstat(file.fileno())) and (
            _digest(_content(file, info)) != new["sha256"]
        )
    if is_torn or not new["bytes"]:
        return Outcome("passed")
    return _put_in_place(path, staged, old, new, job)


def change_mark(session: Listing) -> int:
    """A session in a database has no times of its own, and this stands in for them."""
    return key_of(session.length, session.cycle_starts.hex()) >> 1


def _export(target: Target, job: CopyJob, staged: Path) -> Outcome:
    """The database itself is never copied."""
    session = target.listing
    format, copy = known_formats().databases[session.harness], copies.copy_of(session.source)
    assert isinstance(format, Exporting)
    if (old := _label_of(copy)) and old["changedNs"] == change_mark(session) and _is_intact(copy):
        return Outcome("current")
    label = _label(target, 0, time.time_ns(), change_mark(session))
    new = _write(staged, label, format.export(session.path, session.key, job.max_line_bytes))
    return _put_in_place(session.source, staged, old, new, job)


def _put_in_place(path: str, staged: Path, old: Label | None, new: Label, job: CopyJob) -> Outcome:
    copy = copies.copy_of(path)
    if os.path.exists(copy) and not (old and _begins_with(str(staged), old)):
        if old and _begins_with(copy, new) and _is_intact(copy):
            return Outcome("current")  # It was only cut short, and so has nothing new.
        if not _holds_all(path, str(staged), copy, job.max_line_bytes):
            _set_aside(copy, Path(f"{job.earlier}{path}"))
    _date(str(staged), new)
    disk.flush(staged)
    disk.make_folders(Path(copy).parent)
    disk.rename(staged, Path(copy))
    return Outcome("copied")


def _label_of(copy: str) -> Label | None:
    """None if it is missing or damaged."""
    try:
        with open(copy, "rb") as file:
            return copies.read_label(file)
    except NewerCopy:
        raise
    except (FileNotFoundError, Unusable):
        return None


def _label(target: Target, inode: int, modified: int, changed: int) -> Label:
    session = target.listing
    starts = list(filter(None, session.starts)) or [session.header_time]
    return Label(
        formatVersion=copies.FORMAT,
        content=copies.WHOLE_FILE,
        path=session.source,
        key="",
        source=target.source,
        harness=session.harness,
        sessionId=session.session_id,
        folder=session.project,
        repository=session.address,
        mainWorktree=session.main,
        branch=session.branch,
        began=session.header_time,
        firstCycle=min(starts),
        lastCycle=max(starts),
        inode=inode,
        modifiedNs=modified,
        changedNs=changed,
        copied=time.time_ns() // 1_000_000,
        bytes=0,
        sha256="",
        packedBytes=0,
    )


def _content(file: BinaryIO, info: os.stat_result) -> Iterator[bytes]:
    """A packed session is unpacked, so that one `zstdcat` gives the text of any copy."""
    file.seek(0)
    if os.pread(file.fileno(), len(ZSTD_MAGIC), 0) == ZSTD_MAGIC:
        return _pieces(io.BufferedReader(Decompressed(file)))
    return _pieces(file, info.st_size)


def _pieces(file: BinaryIO, most: int = sys.maxsize) -> Iterator[bytes]:
    while piece := file.read(min(_PIECE, most)):
        most -= len(piece)
        yield piece


def _write(staged: Path, label: Label, content: Iterator[bytes]) -> Label:
    option, digest = zstd().CompressionParameter, hashlib.sha256()
    packer = zstd().ZstdCompressor(
        options={
            option.compression_level: _LEVEL,
            option.window_log: _WINDOW_LOG,
            option.checksum_flag: True,
        }
    )
    length = len(orjson.dumps(label)) + _ROOM_FOR_SIZES
    disk.make_folders(staged.parent)
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        start = file.seek(copies.LABEL_START.size + length)
        for piece in content:
            digest.update(piece)
            label["bytes"] += len(piece)
            file.write(packer.compress(piece))
        file.write(packer.flush())
        label["sha256"], label["packedBytes"] = digest.hexdigest(), file.tell() - start
        file.seek(0)
        file.write(copies.LABEL_START.pack(copies.LABEL_MAGIC, length))
        file.write(orjson.dumps(label).ljust(length - 1) + b"\n")
    return label


def _date(copy: str, label: Label) -> None:
    """A copy has its original's time, so one `stat` shows if something else has written to it."""
    os.utime(copy, ns=(label["modifiedNs"], label["modifiedNs"]))


def _digest(pieces: Iterator[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


def _digest_of_copy(copy: str, most: int = sys.maxsize) -> str:
    """It is empty if the copy is damaged."""
    with suppress(Unusable), open_copy(copy) as (_, content):
        return _digest(_pieces(content, most))
    return ""


def _is_intact(copy: str) -> bool:
    return (label := _label_of(copy)) is not None and _digest_of_copy(copy) == label["sha256"]


def _begins_with(copy: str, other: Label) -> bool:
    return _digest_of_copy(copy, other["bytes"]) == other["sha256"]


def _holds_all(path: str, new: str, old: str, max_line_bytes: int) -> bool:
    """A migration or a new title loses nothing. It raises if `new` is no session."""
    held = _entries(path, new, max_line_bytes)
    with suppress(NotASession, Unusable):
        return set() < _entries(path, old, max_line_bytes) <= held
    return False


def _entries(path: str, copy: str, max_line_bytes: int) -> set[int]:
    with open_archived(path, max_line_bytes, copy=copy) as session:
        entries = session.entries(fingerprints=True)
        return {hash((e.fingerprint, e.text)) for e in entries if e.kind != "bookkeeping"}


def _set_aside(copy: str, folder: Path) -> None:
    """It is named by its bytes, so a crash before the rename that follows leaves no second one."""
    with open(copy, "rb") as file:
        name = f"{_digest(_pieces(file))[:16]}{copies.SUFFIX}"
        file.seek(0)
        disk.make_folders(folder)
        disk.write(folder / name, _pieces(file))
