"""Where the archive's copy of a session lies, and how it is read. `archive/` writes them.

A copy is one Zstandard file: a skippable frame with its label as JSON, and then the session's
bytes. It lies under its original's whole path, so a session's name and place need no look-up.
"""

import os
import struct
from typing import BinaryIO, TypedDict, cast

import orjson

from minerd.harnesses.keys import key_of
from minerd.harnesses.session import Unusable
from minerd_protocol._places import Places

# Raise it for any change but a new field, and upgrade an older label in `read_label`.
FORMAT = 1
SUFFIX = ".zst"
LABEL_MAGIC = b"\x5d\x2a\x4d\x18"
LABEL_START = struct.Struct("<4sI")  # The magic, and the length of what follows.
WHOLE_FILE = "file"
DAMAGED = "its copy in the archive is damaged"
_IDENTITY = "archive:"


class Label(TypedDict):
    """A stored type. Times are milliseconds since 1970."""

    formatVersion: int
    content: str  # WHOLE_FILE. Another value, or a key, is left to a later version.
    path: str
    key: str  # It is empty. A session in a database is kept as its export, at `PATH#KEY`.
    source: str  # The folder in which the session was found.
    harness: str
    sessionId: str
    folder: str  # This and the next three say where the session ran.
    repository: str
    mainWorktree: str
    branch: str
    began: int  # The time in its header.
    firstCycle: int
    lastCycle: int
    inode: int  # This and the next two are the original's, and tell whether it has changed.
    modifiedNs: int
    changedNs: int
    copied: int
    bytes: int  # This and the next are of the unpacked content.
    sha256: str
    packedBytes: int  # Of all that follows the label.


class NewerCopy(Unusable):
    """A later version wrote it, so it is neither read nor replaced."""


def copies_folder(places: Places | None = None) -> str:
    """A worker has the daemon's environment, so no job needs to carry it."""
    return os.path.join((places or Places()).archive, "sessions")


def copy_of(path: str, folder: str = "") -> str:
    return f"{folder or copies_folder()}{path}{SUFFIX}"


def copy_identity(path: str, label: Label) -> str:
    """The original's would not do, since a new file may be given its inode. Both end with that."""
    return f"{_IDENTITY}{key_of(path):x}:{label['inode']}"


def is_copy_identity(identity: str) -> bool:
    return identity.startswith(_IDENTITY)


def read_label(file: BinaryIO) -> Label:
    """It leaves the file at the end of the label. Raises Unusable."""
    try:
        magic, length = LABEL_START.unpack(file.read(LABEL_START.size))
        if magic != LABEL_MAGIC or length > os.fstat(file.fileno()).st_size:
            raise Unusable(DAMAGED)
        label = orjson.loads(file.read(length))
        if label["formatVersion"] > FORMAT or label["content"] != WHOLE_FILE or label["key"]:
            raise NewerCopy("a newer minerd wrote its copy in the archive")
        if any(type(label[name]) is not kind for name, kind in Label.__annotations__.items()):
            raise Unusable(DAMAGED)
    except (struct.error, ValueError, LookupError, TypeError):
        raise Unusable(DAMAGED) from None
    return cast(Label, label)


def is_whole(file: BinaryIO, label: Label) -> bool:
    """Call it right after `read_label`. Other damage shows in the checksum, at the end."""
    return os.fstat(file.fileno()).st_size - file.tell() == label["packedBytes"]
