"""Which folders are searched for a caller: its harnesses' own, added ones, and the imports."""

import os
import threading
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.harnesses.places import harness_folders
from minerd_protocol.errors import BadConfig, InvalidParams
from minerd_protocol.source import Source

_ADDED = "added with `miner sources add`"
_PATHS = TypeAdapter(list[str])


class Sources:
    """Its methods block."""

    def __init__(self, state: Path, settings: SettingsFile) -> None:
        self._file = state / "sources.json"
        self._imports = state / "imports"
        self._settings = settings
        self._changing = threading.Lock()

    def of(self, caller: Caller) -> list[Source]:
        self._settings.check()
        in_config = Caller(self._settings.path.parent, caller.environment)
        folders = [
            *harness_folders(caller.environment, caller.cwd),
            *((in_config.path(p), "named in config.toml") for p in self._settings.current.sources),
            *((Path(path), _ADDED) for path in self._added()),
        ]
        if self._imports.is_dir():
            folders.append((self._imports, "imported with `miner share --import`"))
        sources: dict[str, Source] = {}
        for folder, origin in folders:
            source = _source(folder, origin)
            sources.setdefault(source.path, source)
        if caller.session_dir:
            own = _source(caller.session_dir, "the agent's session folder")
            if not any(Path(own.path).is_relative_to(path) for path in sources):
                sources[own.path] = own
        return list(sources.values())

    def add(self, folder: Path) -> Source:
        source = _source(folder, _ADDED)
        if not Path(source.path).is_dir():
            hint = "Name the folder that holds the session files."
            raise InvalidParams(f"{folder} is not a folder.", hint)
        with self._changing:
            disk.write(self._file, disk.as_json(sorted({*self._added(), source.path})))
        return source

    def remove(self, folder: Path) -> Source:
        source = _source(folder, _ADDED)
        with self._changing:
            if source.path not in (added := self._added()):
                hint = "`miner sources` says why each folder is searched."
                raise InvalidParams(f"{folder} is not among the added sources.", hint)
            added.remove(source.path)
            disk.write(self._file, disk.as_json(added))
        return source

    def _added(self) -> list[str]:
        try:
            return _PATHS.validate_json(self._file.read_bytes())
        except FileNotFoundError:
            return []
        except ValidationError:
            hint = "Delete it, and add your sources again with `miner sources add DIR`."
            raise BadConfig(f"{self._file} is not a JSON list of folders.", hint) from None


def _source(folder: Path, origin: str) -> Source:
    path = os.path.realpath(folder)
    return Source(path=path, origin=origin, exists=os.path.lexists(path) or _is_hidden(path))


def _is_hidden(path: str) -> bool:
    """Behind a folder that may not be entered. The catalog then reports it as unreadable."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False
