"""The archive's folder, and its files other than the copies. All of it blocks."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import orjson
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from minerd.base import disk
from minerd.catalog.archived import plain_name
from minerd.catalog.listing import Listing
from minerd.harnesses.copies import FORMAT, copies_folder
from minerd_protocol._places import Places
from minerd_protocol.errors import BadConfig, NewerFormat

T = TypeVar("T")


class StoredCaller(TypedDict):
    """What it takes to find the history as some command found it."""

    cwd: str
    variables: dict[str, str]  # HOME, and those that move a harness's folders.


class _Switch(TypedDict):
    callers: list[StoredCaller]


class _Forgotten(TypedDict):
    sessions: list[str]  # As `mark_of` makes them.


def mark_of(session: Listing) -> str:
    """It tells nothing of the session, and stays the same if that grows or moves."""
    parts = session.harness, session.session_id, session.header_time, plain_name(session.source)
    return disk.digest(orjson.dumps(parts))[:32]


class ArchiveFolder:
    def __init__(self, places: Places) -> None:
        self.path = Path(places.archive)
        self.copies = copies_folder(places)
        self.earlier = str(self.path / "earlier")  # A folder for each path, with its versions.
        self.incoming = self.path / "incoming"  # Copies that are still being written.
        self._switch = Path(places.archive_switch)
        self._forgotten = self.path / "forgotten.json"

    def is_on(self) -> bool:
        return os.path.exists(self._switch)

    def callers(self) -> list[StoredCaller]:
        hint = "Run `miner archive off` and `miner archive on`. No copy is lost."
        switch = _read(self._switch, _Switch, hint)
        return switch["callers"] if switch else []

    def turn_on(self, callers: list[StoredCaller]) -> None:
        _write(self._switch, _Switch(callers=callers))

    def turn_off(self) -> None:
        with suppress(FileNotFoundError):
            self._switch.unlink()
            disk.flush(self.path)

    def forgotten(self) -> set[str]:
        hint = "Restore it from a backup. Or delete it, and what you forgot is copied again."
        stored = _read(self._forgotten, _Forgotten, hint)
        return set(stored["sessions"] if stored else ())

    def set_forgotten(self, marks: set[str]) -> None:
        _write(self._forgotten, _Forgotten(sessions=sorted(marks)))

    def sweep(self) -> None:
        """Removes what a crash left half written."""
        shutil.rmtree(self.incoming, ignore_errors=True)

    def remove(self, file: str) -> None:
        """The names of the folders above tell of a project, so those that are left empty go too."""
        with suppress(FileNotFoundError):
            os.unlink(file)
        folder = os.path.dirname(file)
        with suppress(OSError):
            while folder not in (self.copies, self.earlier):
                os.rmdir(folder)
                folder = os.path.dirname(folder)


def _write(path: Path, content: Mapping[str, Any]) -> None:
    disk.make_folders(path.parent)
    disk.write(path, disk.as_json({"formatVersion": FORMAT, **content}))


def _read(path: Path, kind: type[T], hint: str) -> T | None:
    try:
        document = orjson.loads(path.read_text("utf-8-sig"))
        if document["formatVersion"] > FORMAT:
            message = f"{path} has format {document['formatVersion']}, from a newer minerd."
            raise NewerFormat(message, "Upgrade minerd. The archive was left untouched.")
        return TypeAdapter(kind).validate_python(document)
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError):
        raise BadConfig(f"{path} is not as minerd wrote it.", hint) from None
