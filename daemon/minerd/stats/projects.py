"""Gives each stored folder its project. The store has only hashes of paths, so it is the atlas's
paths that are hashed. All of it blocks."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import orjson

from minerd.catalog.projects.atlas import Atlas, Location, path_typed
from minerd.catalog.projects.files import name_by_path
from minerd.catalog.projects.matching import Match
from minerd.catalog.projects.names import unique_names
from minerd.catalog.projects.paths import key_of, upwards
from minerd.stats.cycle import stored_key
from minerd.stats.lost_paths import PathFinder
from minerd.stats.names import Folder, place_key, prefix_of


class _Stray(NamedTuple):
    """A project of which only the statistics know."""

    name: str
    identity: str
    is_worktree: bool  # All that is known of the repository is its name.


class StoredProjects:
    def __init__(self, db: sqlite3.Connection, atlas: Atlas) -> None:
        self._db, self._atlas = db, atlas

    def folders_of(self, typed: str, as_path: str) -> list[int]:
        """The keys that a folder or a name stands for."""
        path = path_typed(self._atlas, typed, as_path)
        match = Match(self._atlas, path)
        found = {key for key, location in self._locations.items() if match.surely(location)}
        spellings = [path, *self._atlas.forest.spellings(path)]
        prefixes = {stored_key(prefix_of(each)) for each in spellings}
        found.update(row.key for row in self._lost if not prefixes.isdisjoint(row.within))
        return (
            sorted(found)
            or [key for key, name in self.names.items() if name == typed]
            or [key for key, (_, name) in self._rows.items() if name == typed]
        )

    @cached_property
    def names(self) -> dict[int, str]:
        """The name of each key's project."""
        listed = set(self._atlas.by_name.values())
        names, strays = {}, {}
        for key, location in self._locations.items():
            if location.project in listed:
                names[key] = location.project.name
            else:
                strays[key] = _Stray(location.project.name, location.project.key, False)
        strays |= {
            row.key: self._stray(row) for row in self._lost if row.key not in self._locations
        }
        # As in the atlas, worktrees go with the only folder that has their repository's name.
        homes = defaultdict(set)
        for stray in strays.values():
            if not stray.is_worktree:
                homes[stray.name].add(stray)
        only = {name: each.pop() for name, each in homes.items() if len(each) == 1}
        for key, stray in list(strays.items()):
            namesake = self._atlas.by_name.get(stray.name)
            if namesake and stray.name in only and all(t.is_worktree for t in namesake.trees):
                names[key] = strays.pop(key).name
            elif stray.is_worktree:
                strays[key] = only.get(stray.name, stray)
        unnamed = {stray: (stray.name, "") for stray in sorted(set(strays.values()))}
        given = unique_names(unnamed, self._atlas.by_name)
        return names | {key: given[stray] for key, stray in strays.items()}

    def _stray(self, row: Folder) -> _Stray:
        path = self._lost_paths[row.key]
        layout = self._atlas.forest.layout(key_of(path))
        if layout and (layout.main or layout.name):
            return _Stray(name_by_path(path), layout.main, not layout.main)
        return _Stray(row.name, key_of(path) or str(row.project), False)

    @cached_property
    def _rows(self) -> dict[int, tuple[int, str]]:
        rows = self._db.execute("SELECT key, project, name FROM folders")
        return {key: (project, name) for key, project, name in rows}

    @cached_property
    def _known(self) -> dict[int, Location]:
        atlas = self._atlas
        known = {place_key(place): location for place, location in atlas.locations.items()}
        for place, location in atlas.locations.items():
            # The first release stored every session under its folder alone.
            if (key := stored_key(place.folder)) not in known and key in self._rows:
                known[key] = atlas.locate(place.folder) or location
        return {key: known[key] for key in self._rows.keys() & known.keys()}

    @cached_property
    def _lost(self) -> list[Folder]:
        """The folders whose sessions were deleted before their paths could be remembered."""
        keys = orjson.dumps(list(self._rows.keys() - self._known.keys())).decode()
        query = "SELECT folders.key, project, name, within FROM json_each(?) AS lost"
        rows = self._db.execute(f"{query} JOIN folders ON folders.key = lost.value", [keys])
        return [Folder._make((*row, orjson.loads(within))) for *row, within in sorted(rows)]

    @cached_property
    def _lost_paths(self) -> dict[int, str]:
        if not self._lost:
            return {}
        finder = PathFinder(self._atlas, {name for _, name in self._rows.values()})
        return {row.key: finder.path_of(row) for row in self._lost}

    @cached_property
    def _locations(self) -> dict[int, Location]:
        found = dict(self._known)
        for key, path in self._lost_paths.items():
            if path and (location := self._atlas.locate(path)):
                found[key] = location
        return found


def repositories_seen(db: sqlite3.Connection, folders: Collection[str]) -> dict[str, str]:
    """For those of the folders that the first release saw in a repository, that one's folder."""
    rows = db.execute("SELECT key, project FROM folders WHERE key != project").fetchall()
    paths = {above for folder in folders for above in upwards(folder)} if rows else ()
    by_key = {stored_key(path): path for path in paths}
    return {
        by_key[key]: by_key[project] for key, project in rows if key in by_key and project in by_key
    }
