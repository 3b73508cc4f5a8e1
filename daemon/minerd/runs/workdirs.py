"""The workdirs that were used, and the run folders in them. All of it blocks."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import orjson
from pydantic import TypeAdapter, ValidationError

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.exceptions import as_error
from minerd.runs.folder import LOCK, SELECTION
from minerd.runs.record import RECORD, RunRecord
from minerd_protocol._remedies import command, remedy
from minerd_protocol.errors import MinerError, RunNotFound

DEFAULT = "~/llm_session_analyze"

# A folder, with its record or the reason why that cannot be read.
FoundRun = tuple[Path, RunRecord | MinerError]

_RUN_FOLDER = re.compile(r"[^.].*_([0-9a-f]{12})")
_PATHS = TypeAdapter(list[str])


class Workdirs:
    def __init__(self, state: Path) -> None:
        self._list = state / "workdirs.json"
        self._preference = state / "preferences.json"
        self._changing = threading.Lock()
        # What could not be saved still holds for as long as the daemon runs.
        self._used: dict[str, None] = {}
        try:
            self._used = dict.fromkeys(_PATHS.validate_json(self._list.read_bytes()))
        except FileNotFoundError:
            pass
        except (OSError, ValidationError):
            from minerd.base.logs import log  # It would slow every worker that looks for a run.

            log.warning("workdirs.unreadable")

    def suggestion(self, default: Path) -> tuple[Path, list[str]]:
        """The last workdir, or `default` and perhaps a warning."""
        try:
            last = Path(orjson.loads(self._preference.read_bytes())["lastWorkdir"])
            if last.is_absolute() and (last.is_dir() or not last.exists()):
                return last, []
        except FileNotFoundError:
            return default, []
        except (OSError, ValueError, TypeError, KeyError):
            pass
        return default, [f"{self._preference} names no usable workdir; proposing {default}."]

    def remember(self, workdir: Path, prefer: bool = True) -> list[str]:
        """Returns warnings: no run fails for want of this."""
        with self._changing:
            if str(workdir) in self._used and not prefer:
                return []
            self._used = {**self._used, str(workdir): None}
            try:
                disk.write(self._list, disk.as_json(list(self._used)))
                if prefer:
                    disk.write(self._preference, disk.as_json({"lastWorkdir": str(workdir)}))
            except OSError as error:
                return [f"The workdir was not remembered. {disk.failure(error).message}"]
        return []

    def all(self, default: Path) -> list[Path]:
        return list(dict.fromkeys([*map(Path, self._used), default.resolve()]))


def runs_in(workdirs: Iterable[Path]) -> Iterator[FoundRun]:
    for folder in filter(is_run_folder, _entries(workdirs)):
        yield _found(folder)


def _found(folder: Path) -> FoundRun:
    try:
        return folder, RunRecord.read(folder)
    except (MinerError, OSError) as error:
        return folder, as_error(error)


def _entries(workdirs: Iterable[Path]) -> Iterator[Path]:
    for workdir in workdirs:
        folders: list[Path] = []
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            folders = sorted(workdir.iterdir())
        yield from folders


def is_run_folder(folder: Path) -> bool:
    try:
        if folder.is_symlink() or not folder.is_dir() or folder.name.startswith("."):
            return False
        # A renamed run is still a run, but another program's `run.json` makes none.
        has_own_file = any((folder / name).is_file() for name in (RECORD, SELECTION, LOCK))
        return bool(has_own_file and _RUN_FOLDER.fullmatch(folder.name)) or (
            b'"runId"' in (text := (folder / RECORD).read_bytes()) and b'"lease"' in text
        )
    except OSError:
        return False


def find(reference: str, workdirs: Sequence[Path], caller: Caller) -> Path:
    """The folder of the one run that the reference means."""
    path = caller.path(reference).resolve()
    if reference != "last" and is_run_folder(path):
        return path
    if "/" in reference or not reference:
        raise RunNotFound(f"{path} is not a run's folder.")
    stored = runs_in(workdirs)  # One at a time, or the daemon would grow with the runs on disk.
    if reference == "last":
        dated = [(r.created_at, folder) for folder, r in stored if isinstance(r, RunRecord)]
        if not dated:
            raise RunNotFound("There is no run yet.", remedy("Start one with {}.", command("mine")))
        return max(dated)[1]
    # A folder's name ends with its run's id, so the other runs are read only if that gives none.
    likely = (folder for folder in _entries(workdirs) if _may_have_id(folder, reference))
    matches = _with_id(map(_found, filter(is_run_folder, likely)), reference)
    matches = matches or _with_id(stored, reference)
    if not matches:
        raise RunNotFound(f"No run has an id that starts with {reference}.")
    if len(matches) > 1:
        names = ", ".join(str(folder) for folder in matches[:5])
        raise RunNotFound(
            f"{reference} fits several runs: {names}.", "Give the path of the one that you mean."
        )
    return matches[0]


def _may_have_id(folder: Path, prefix: str) -> bool:
    named = _RUN_FOLDER.fullmatch(folder.name)
    return named is None or named[1].startswith(prefix)


def _with_id(runs: Iterable[FoundRun], prefix: str) -> list[Path]:
    return [folder for folder, record in runs if _id(folder, record).startswith(prefix)]


def _id(folder: Path, record: RunRecord | MinerError) -> str:
    return record.run_id if isinstance(record, RunRecord) else folder.name.rpartition("_")[2]
