"""Folders of which nothing is known: they are gone, were never seen, and recorded no repository.

One may be a removed worktree in no known layout. Its name and its branch are all that can tell.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from minerd.catalog.listing import Listing
from minerd.catalog.projects.atlas import Atlas, Location, Project
from minerd.catalog.projects.looking import branches_of
from minerd.catalog.projects.paths import PART_NAMES, SHELF_NAMES, is_shelf, last_name, upwards
from minerd.harnesses.entry import ToolCall
from minerd.harnesses.keys import key_of

_ADDING = re.compile(r"\bworktree add ([^;&|\n]{1,500})")
# Any repository may have a branch or a folder of such a name.
_COMMON = PART_NAMES | SHELF_NAMES | {"", ".", "..", "head", "main", "master", "trunk", "develop"}


def pack_added(calls: Iterable[ToolCall]) -> bytes:
    """The hashes of the folders and branches that these calls made worktrees of."""
    packed = b""
    for call in calls:
        if "worktree add" in call.target:
            words = " ".join(_ADDING.findall(call.target)).split()
            names = (last_name(word.strip("'\"")) for word in words if not word.startswith("-"))
            packed += array("Q", sorted(_hashes(names))).tobytes()
    return packed


def _hashes(names: Iterable[str]) -> set[int]:
    """The branch `fix/cart` tends to be in a folder `fix-cart` or `cart`."""
    spellings = (each for name in names for each in (name.replace("/", "-"), last_name(name)))
    return {key_of(each.lower()) for each in spellings if each.lower() not in _COMMON}


def is_stray(location: Location, atlas: Atlas) -> bool:
    project, tree = location.project, location.tree
    if project.addresses or project.is_apart or tree.is_shelf or not tree.top:
        return False
    if any(each.seen or each.top in atlas.forest.present for each in project.trees):
        return False
    return not any(each.top in atlas.forest.declared for each in project.trees)


class Traces:
    """The names that each project's branches and worktrees are known to have had."""

    def __init__(self, atlas: Atlas, listings: Iterable[Listing]) -> None:
        self._atlas, self._listings = atlas, listings
        self._known: dict[Project, set[int]] = {}

    @cached_property
    def _sessions(self) -> dict[Project, list[Listing]]:
        sessions = defaultdict(list)
        for item in self._listings:
            if (item.branch or item.added) and (location := self._atlas.locations.get(item.place)):
                sessions[location.project].append(item)
        return sessions

    def lead_to(self, project: Project, stray: Location) -> bool:
        """It blocks. `git worktree remove` leaves the branch in the repository."""
        if project not in self._known:
            tops = [each.top for each in project.trees if each.top in self._atlas.forest.present]
            names = _hashes(branch for top in tops for branch in branches_of(top))
            names |= self._branches(project)
            for item in self._sessions.get(project, ()):
                names.update(memoryview(item.added).cast("Q"))
            self._known[project] = names
        own = self._branches(stray.project) | _hashes([last_name(stray.tree.top)])
        return not own.isdisjoint(self._known[project])

    def show_a_worktree(self, stray: Location) -> bool:
        """Git names a new worktree's branch after its folder."""
        return not self._branches(stray.project).isdisjoint(_hashes([last_name(stray.tree.top)]))

    def _branches(self, project: Project) -> set[int]:
        return _hashes({item.branch for item in self._sessions.get(project, ())})


def bears_name(stray: Location, names: Iterable[str], tops: Iterable[str], home: str) -> bool:
    """As `/tmp/shop-fix`, `wt-shop`, `shop2` and `trees/shop/fix` do. What lies above one of the
    project's own `tops` says nothing."""
    shared = {folder for top in tops for folder in upwards(top) if folder != top}
    folders = (f for f in upwards(stray.tree.top) if f not in shared and not is_shelf(f, home))
    return not (set(names) - _COMMON).isdisjoint(
        part for folder in folders for part in _parts(last_name(folder).lower())
    )


def _parts(name: str) -> Iterator[str]:
    """Each run of its words."""
    starts = [0, *(found.end() for found in re.finditer(r"[._@ -]+", name))]
    ends = [*(found.start() for found in re.finditer(r"[._@ -]+|\d+", name)), len(name)]
    return (name[start:end] for start in starts for end in ends if start < end)
