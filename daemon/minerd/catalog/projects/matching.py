"""Tells which places a folder that the user typed stands for, and which it may stand for."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property

from minerd.catalog.projects.atlas import Atlas, Location, Project
from minerd.catalog.projects.paths import below, is_shelf, is_within, last_name, parent_of, upwards
from minerd.catalog.projects.place import without_host
from minerd.catalog.projects.strays import Traces, bears_name, is_stray

_SEPARATOR = re.compile(r"(?<=[^/])[._-](?=[^/]+$)")


class Certainty(IntEnum):
    NO = 0
    PERHAPS = 1
    SURELY = 2


class Match:
    """A folder with its subfolders, in every working tree of its project, and with all projects
    that lie in it."""

    def __init__(self, atlas: Atlas, folder: str, traces: Traces | None = None) -> None:
        self._atlas, self._traces = atlas, traces or Traces(atlas, ())
        forest = atlas.forest
        self._folders = forest.spellings(folder)
        self._real = real = self._folders[-1]
        self._inside = ""
        self.project = atlas.by_key.get(real)
        if not self.project and (location := atlas.locate(folder)):
            self.project = location.project
            self._inside = below(real, location.tree.top)
        self._whole = {each for each in atlas.projects if self._holds(each)}
        if self.project and not self._inside:
            self._whole.add(self.project)
        own = self.project.trees if self.project else []
        # A nested repository lies in the folder in whichever worktree it is.
        self._prefixes = {
            *self._folders[:1],
            real,
            *(f"{tree.top}/{self._inside}".rstrip("/") for tree in own if tree.encloses),
        }
        self._other_tops = {tree.top for tree in own if tree.top != real}

    def _holds(self, project: Project) -> bool:
        if not is_within(project.key, self._real):
            return False
        if project.key == self._real or not project.trees:
            return project.key == self._real
        return not all(tree.is_worktree for tree in project.trees)

    def of(self, location: Location) -> Certainty:
        if self.surely(location):
            return Certainty.SURELY
        return Certainty.PERHAPS if self._perhaps(location) else Certainty.NO

    def is_only(self, location: Location) -> bool:
        """Whether this stands for the location's project and no wider folder."""
        return location.project is self.project and self.surely(location)

    def surely(self, location: Location) -> bool:
        if location.project in self._whole:
            return True
        if location.project is not self.project and location.tree.top in self._other_tops:
            return False  # It ran in one of the project's folders, in another repository's time.
        return any(
            self._real == "/" or not self._prefixes.isdisjoint(upwards(folder))
            for folder in (location.folders[0], location.folders[-1])
        )

    def _perhaps(self, location: Location) -> bool:
        project, folder = location.project, location.folders[-1]
        if any(is_within(each, typed) for each in location.folders for typed in self._folders):
            return True  # A link once led there.
        if project in self._doubted or self._was_ours(location) or self._is_named(location):
            return True
        if not self._inside and is_stray(location, self._atlas) and self._may_own(location):
            return True
        if not self._inside or f"/{self._inside}/" not in f"{folder}/":
            return False
        if project is self.project:  # A branch with a slash in its name hides where the top is.
            return bool(location.tree.layout and not location.tree.seen)
        return project in self._doubted_in_part

    def may_hide(self, location: Location) -> bool:
        """It seems to be a worktree, and nothing says of which repository."""
        is_whole = bool(self._whole) and not self._inside
        return (
            is_whole and is_stray(location, self._atlas) and self._traces.show_a_worktree(location)
        )

    def _may_own(self, stray: Location) -> bool:
        kin, home = self._kin, self._atlas.forest.home
        if not stray.tree.layout and bears_name(stray, kin.names, kin.tops, home):
            return True
        return any(self._traces.lead_to(each, stray) for each in self._whole if not each.is_apart)

    def _was_ours(self, location: Location) -> bool:
        """The folder has held several repositories, and the session does not say which."""
        tree, atlas = location.tree, self._atlas
        if location.is_recorded or max(len(tree.seen), len(tree.addresses)) < 2:
            return False
        earlier = [atlas.of_address(address) for address in tree.addresses]
        earlier += (atlas.around(each.main) for each in tree.seen[:-1] if each.main)
        return not self._whole.isdisjoint(earlier) or (
            self.project in earlier and is_within(location.inside, self._inside)
        )

    def _is_named(self, location: Location) -> bool:
        """Only a path tells whose worktree it is, and the name may stand anywhere in that, as in
        `worktrees/fix/shop` and `worktrees/shop-fix/cart`."""
        project, layout = location.project, location.tree.layout
        if not layout or project.addresses or project.is_apart:
            return False
        if any(tree.seen or not tree.is_worktree for tree in project.trees):
            return False
        return any(map(self._kin.is_called, below(location.folders[-1], layout.holder).split("/")))

    @cached_property
    def _kin(self) -> "_Kin":
        kin = _Kin(self._atlas, self._whole)
        if not self.project and not is_shelf(self._real, self._atlas.forest.home):
            kin.add_unknown(self._real)
        return kin

    @cached_property
    def _doubted(self) -> set[Project]:
        doubted = self._kin.among(self._atlas.projects)
        for project in self._atlas.projects:
            # Another clone lies in the folder, or the repository once did and has no other.
            tops = [tree.top for tree in project.trees if not tree.is_worktree]
            if any(is_within(top, self._real) for top in tops or self._former_tops(project)):
                doubted.add(project)
        return doubted

    def _former_tops(self, project: Project) -> Iterator[str]:
        for address in project.addresses:
            yield from self._atlas.former_tops.get(address, ())

    @cached_property
    def _doubted_in_part(self) -> set[Project]:
        return _Kin(self._atlas, filter(None, [self.project])).among(self._atlas.projects)


class _Kin:
    """The signs by which another project may really be one of these."""

    def __init__(self, atlas: Atlas, projects: Iterable[Project]) -> None:
        self._present = atlas.forest.present
        self._traits: dict[str, set[tuple[bool, bool]]] = {}  # By name.
        self.tops: set[str] = set()
        self._addresses: set[str] = set()
        self._forks: set[str] = set()
        for project in projects:
            trees = [tree for tree in project.trees if not tree.is_shelf]
            self.tops.update(tree.top for tree in trees)
            if (trees or project.addresses) and not project.is_apart:
                self._addresses |= project.addresses
                self._forks |= _forks(project)
                for name in project.called:
                    self._traits.setdefault(name, set()).add(self._traits_of(project))
        self._is_real = bool(self.tops or self._addresses)
        self._hostless = set(map(without_host, self._addresses))

    def add_unknown(self, folder: str) -> None:
        self.tops.add(folder)
        self._traits.setdefault(last_name(folder).lower(), set()).add(
            (False, folder in self._present)
        )

    @property
    def names(self) -> Iterable[str]:
        return self._traits.keys()

    def is_called(self, folder_name: str) -> bool:
        """Whether it is one of the names, alone or with a branch's after it."""
        name = folder_name.lower()
        starts = (name[: found.start()] for found in _SEPARATOR.finditer(name))
        return not self._traits.keys().isdisjoint([name, *starts])

    def _traits_of(self, project: Project) -> tuple[bool, bool]:
        """Whether it has an address, and whether it is on disk."""
        tops = (tree.top for tree in project.trees if tree.seen or not tree.is_worktree)
        return bool(project.addresses), any(top in self._present for top in tops)

    def among(self, projects: Iterable[Project]) -> set[Project]:
        return {each for each in projects if not each.is_apart and self._may_be(each)}

    def _may_be(self, other: Project) -> bool:
        if not (
            self._forks.isdisjoint(other.addresses)
            and self._addresses.isdisjoint(_forks(other))
            and self._hostless.isdisjoint(map(without_host, other.addresses))
        ):
            return True
        has_address, is_on_disk = self._traits_of(other)
        # Two addresses tell namesakes apart, and so do two folders that are both there.
        for name in other.called & self._traits.keys():
            for addressed, on_disk in self._traits[name]:
                if not (addressed and has_address) and not (on_disk and is_on_disk):
                    return True
        if has_address or is_on_disk or any(tree.seen for tree in other.trees):
            return False
        # A worktree whose path names no repository, or a session that names no folder.
        if not other.called and all(tree.is_worktree or not tree.top for tree in other.trees):
            return self._is_real
        return any(self._is_beside(folder) for t in other.trees for folder in upwards(t.top))

    def _is_beside(self, folder: str) -> bool:
        """As in `shop.fix` and `shop-fix`, which may as well be repositories of their own."""
        start = len(parent_of(folder)) + 1
        return folder not in self._present and any(
            folder[: found.start()] in self.tops for found in _SEPARATOR.finditer(folder, start)
        )


def _forks(project: Project) -> set[str]:
    return {fork for tree in project.trees for seen in tree.seen[-1:] for fork in seen.forks}
