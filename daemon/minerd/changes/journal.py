"""The records of changes, in the daemon's state folder. All of it blocks.

A record is flushed as `unfinished.json` before any file is touched, and renamed to its id once the
files and the mark are as it says. So what a crash cut short can always be finished.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

import orjson
from pydantic import TypeAdapter

from minerd.base import disk
from minerd.changes import files
from minerd.changes.record import Record
from minerd.changes.stored import FORMAT, StoredChange
from minerd_protocol.errors import ChangeNotFound, ChangeRefused, NewerFormat

_LISTED = "`miner undo` with no id lists them."


class Journal:
    def __init__(self, state_folder: Path) -> None:
        self.folder = state_folder / "changes"
        self._unfinished = self.folder / "unfinished.json"

    def all(self) -> list[Record]:
        """The latest first. One that cannot be read must not stand in the way of the others."""
        records = []
        for path in self._paths():
            with suppress(ChangeRefused, NewerFormat):
                records.append(_read(path))
        return sorted(records, key=lambda record: record.applied_at or 0, reverse=True)

    def find(self, reference: str) -> Record:
        if reference == "last":
            if latest := next((record for record in self.all() if record.is_applied), None):
                return latest
            raise ChangeNotFound("There is no change to undo.", "`miner apply RUN` makes one.")
        paths = [path for path in self._paths() if path.stem.startswith(reference.lower())]
        if len(paths) != 1:
            which = "More than one" if paths else "No"
            raise ChangeNotFound(f"{which} change has an id that starts with {reference}.", _LISTED)
        return _read(paths[0])

    def unfinished(self) -> Record | None:
        return _read(self._unfinished) if self._unfinished.exists() else None

    def begin(self, record: Record) -> None:
        disk.write(self._unfinished, disk.as_json(record.stored()))

    def write_files(self, record: Record) -> None:
        """If that fails, the files are as they were, and the journal is too."""
        try:
            files.write_all(record.edits if record.undone_by is None else record.undone_by)
        except Exception:
            if record.is_applied:
                files.remove_if_empty(record.new_folders)
            self._unfinished.unlink()
            disk.flush(self.folder)
            raise
        if not record.is_applied:
            # Whichever change made a folder, it goes with the last file that needed it.
            made = {folder for each in [record, *self.all()] for folder in each.new_folders}
            above = {folder for edit in record.edits for folder in edit.path.parents}
            files.remove_if_empty(sorted(made & above, reverse=True))

    def finish(self, record: Record) -> None:
        disk.rename(self._unfinished, self.folder / f"{record.id}.json")

    def _paths(self) -> list[Path]:
        return [path for path in self.folder.glob("[!.]*.json") if path != self._unfinished]


def _read(path: Path) -> Record:
    try:
        document = orjson.loads(path.read_bytes())
        if document["formatVersion"] > FORMAT:
            message = f"{path} has format {document['formatVersion']}, from a newer minerd."
            raise NewerFormat(message, "Upgrade minerd.")
        return Record.load(_adapter().validate_python(document))
    except (ValueError, LookupError, TypeError):
        hint = "Delete it. That change can then be undone only by hand."
        raise ChangeRefused(f"{path} is not the record of a change.", hint) from None


@cache
def _adapter() -> TypeAdapter[StoredChange]:
    return TypeAdapter(StoredChange)
