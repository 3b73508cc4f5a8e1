"""Pieces together a stored folder's path, as far as known paths and layouts explain its hashes."""

from collections.abc import Collection, Iterable

from minerd.catalog.projects.atlas import Atlas
from minerd.catalog.projects.files import name_by_path
from minerd.catalog.projects.layouts import FOLDER_NAMES, SUFFIXES
from minerd.catalog.projects.paths import SHELF_NAMES, last_name, upwards
from minerd.stats.cycle import stored_key
from minerd.stats.names import Folder, prefix_of

_COMMON = {"home", "Users", *FOLDER_NAMES, *SHELF_NAMES, *map(str.title, SHELF_NAMES)}
_ROOTS = ["/", *(f"{letter}:/" for letter in "CDEFcdef")]


class PathFinder:
    def __init__(self, atlas: Atlas, names: Collection[str]) -> None:
        forest = atlas.forest
        tops = [atlas.spellings.of(top) for top in (*forest.trees, forest.home)]
        self._names = {*names, *(last_name(project.path) for project in atlas.projects)}
        self._names.add(last_name(forest.home))
        paths = {above for top in tops for above in upwards(prefix_of(top)[:-1])}
        paths.update(
            prefix_of(project.path)[:-1] + s for project in atlas.projects for s in SUFFIXES
        )
        paths |= {path[0].swapcase() + path[1:] for path in paths if path[1:2] == ":"}
        self._prefixes = _by_key([*_ROOTS, *(f"{path}/" for path in paths)])
        self._searched: set[str] = set()

    def path_of(self, row: Folder) -> str:
        """Empty if nothing can be told. A name that stays unknown has a stand-in."""
        found = self._explained(row)
        for prefix in found:
            if row.project in (stored_key(prefix[:-1]), stored_key(prefix[:-1].replace("/", "\\"))):
                return prefix[:-1]
        unknown = len(row.within) - len(found)
        if len(found) < 2 or not unknown:
            return ""
        stand_in = f"{row.project:x}"
        path = max(found, key=len) + f"{stand_in}/" * (unknown - 1) + row.name
        return "" if name_by_path(path) == stand_in else path

    def _explained(self, row: Folder) -> list[str]:
        while True:
            found = [self._prefixes[key] for key in row.within if key in self._prefixes]
            unsearched = set(found) - self._searched if len(found) < len(row.within) else set()
            if not unsearched:
                last = _by_key(f"{prefix}{row.name}/" for prefix in found)
                return [*{*found, *(last[key] for key in row.within if key in last)}]
            self._searched |= unsearched
            for prefix in unsearched:
                # Only there does the name of a repository, or of a user, come before the last.
                wide = last_name(prefix).endswith(("worktrees", "workspaces", "home", "Users"))
                names = _COMMON | self._names if wide else _COMMON
                self._prefixes |= _by_key(f"{prefix}{name}/" for name in names)


def _by_key(prefixes: Iterable[str]) -> dict[int, str]:
    return {stored_key(prefix): prefix for prefix in prefixes}
