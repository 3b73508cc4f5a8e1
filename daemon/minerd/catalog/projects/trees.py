"""Finds the working tree of each place, from the firmest evidence down to guesses."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from minerd.catalog.projects.layouts import Layout, layout_of
from minerd.catalog.projects.looking import Checkout
from minerd.catalog.projects.memory import Decisions, Evidence
from minerd.catalog.projects.paths import (
    PART_NAMES,
    below,
    innermost,
    is_home,
    is_shelf,
    is_within,
    key_of,
    last_name,
    parent_of,
    upwards,
)
from minerd.catalog.projects.place import Place, name_in

NEVER = 1 << 62


@dataclass(slots=True, eq=False)
class Tree:
    """A working tree, or a folder that may be none."""

    top: str
    seen: list[Checkout] = field(default_factory=list)
    layout: Layout | None = None
    main: str = ""  # A worktree's repository is there.
    is_shelf: bool = False  # It seems to hold projects, and to be none.
    encloses: bool = False  # Its subfolders belong to it.
    addresses: dict[str, int] = field(
        default_factory=dict
    )  # With the time of each one's first use.
    first: int = NEVER

    @property
    def is_worktree(self) -> bool:
        return bool(self.main or self.layout or (self.seen and self.seen[-1].main != self.top))

    @property
    def address(self) -> str:
        """That of the repository which was the last to be here."""
        seen = self.seen[-1].address if self.seen else ""
        return seen or max(self.addresses, key=lambda a: (self.addresses[a], a), default="")


class Forest:
    def __init__(
        self, evidence: Evidence, decisions: Decisions, present: Collection[str], home: str
    ) -> None:
        self.trees: dict[str, Tree] = {}
        self.present, self.home, self._links = present, home, evidence.links
        self.declared = {*decisions.joined, *decisions.apart}
        self._enclosing: dict[str, Tree] = {}  # These take in their subfolders.
        self._above_repositories: set[str] = set()
        # Everything under a home folder that is under version control records its address.
        self._dotfiles: set[str] = set()
        for top, seen in evidence.checkouts.items():
            self._add_seen(top, seen)
        for top in self.declared:
            self._plant(top)
        for top in decisions.joined.values():
            if not self.around(top):
                self._plant(top)
        folders = {place: self.real(place.folder) for place, _ in evidence.places}
        self._dotfiles |= {p.address for p, f in folders.items() if f and is_home(f, home)}
        # Outer folders come first, so that inner ones find them.
        places = sorted(evidence.places, key=lambda each: (folders[each[0]], each[1]))
        for folder in sorted(set(folders.values())):
            self._add_layout(folder)
        for place, _ in places:
            if place.main:
                self._add_main(folders[place], self.real(place.main))
        for tree in [tree for tree in self.trees.values() if tree.main]:
            self._add_repository_of(tree)
        self.tree_of = {
            place: self._add_address(folders[place], place.address, time)
            for place, time in places
            if self.address_of(place)
        }
        self._add_guesses(folders.values())
        for place, time in places:
            own = self.tree_of.get(place) or self.around(folders[place])
            assert own is not None
            self.tree_of[place], own.first = own, min(own.first, time)

    def real(self, path: str) -> str:
        key = key_of(path)
        return self._links[key][-1] if key in self._links else key

    def spellings(self, path: str) -> list[str]:
        """Its key, and all to which it ever led."""
        key = key_of(path)
        return [key, *self._links.get(key, ())]

    def around(self, folder: str) -> Tree | None:
        return self.trees.get(folder) or self._enclosing.get(
            innermost(folder, self._enclosing) or ""
        )

    def address_of(self, place: Place) -> str:
        return "" if place.address in self._dotfiles else place.address

    def layout(self, folder: str) -> Layout | None:
        return layout_of(folder, self._holds_many)

    def _holds_many(self, folder: str) -> bool:
        if folder in self._enclosing:
            return False
        is_plain = folder in self.present and not innermost(folder, self._enclosing)
        return is_shelf(folder, self.home) or (is_plain and folder in self._above_repositories)

    def _plant(self, top: str, *, encloses: bool = True) -> Tree:
        if (tree := self.trees.get(top)) is None:
            tree = self.trees[top] = Tree(top)
        if encloses and top and not is_home(top, self.home):
            self._enclosing[top], tree.encloses = tree, True
        return tree

    def _add_seen(self, top: str, seen: list[Checkout]) -> None:
        if is_home(top, self.home):
            self._dotfiles |= {each.address for each in seen}
        elif seen:
            tree = self._plant(top)
            tree.seen = seen
            tree.addresses = {each.address: NEVER for each in seen if each.address}
            if seen[-1].main != top:
                tree.main = self.real(seen[-1].main)
            else:
                self._above_repositories.update(upwards(parent_of(top)))

    def _add_layout(self, folder: str) -> None:
        if not (layout := self.layout(folder)):
            return
        known = self.around(folder)
        if known and known.seen:
            if is_within(known.top, layout.holder):
                known.layout = layout if known.is_worktree else None
                return
            if folder in self.present and not layout.main:
                return  # It is a folder of the repository's own, which only has such a name.
        tree = self._plant(layout.top)
        tree.layout, tree.main = layout, layout.main

    def _add_main(self, folder: str, main: str) -> None:
        tree = self.around(folder)
        if not self.around(main):
            self._add_layout(main)
        if not self.around(main):
            self._plant(main)
        if not folder or (is_within(folder, main) and not (tree and tree.layout)):
            return
        tree = tree if tree and tree.is_worktree else self._plant(folder)
        if not tree.seen and not is_within(main, tree.top):
            tree.main = main

    def _add_repository_of(self, worktree: Tree) -> None:
        while worktree.main and not self.around(worktree.main):
            self._add_layout(worktree.main)
            worktree = self.around(worktree.main) or self._plant(worktree.main)

    def _add_address(self, folder: str, address: str, time: int) -> Tree:
        tree, name = self.around(folder), name_in(address)
        if tree is None or not self._is_of(tree, folder, name):
            named = self._named(folder, name, tree)
            if named or tree is None or tree.addresses:
                tree = self._plant(named or folder)
        tree.addresses[address] = min(time, tree.addresses.get(address, NEVER))
        return tree

    def _is_of(self, tree: Tree, folder: str, name: str) -> bool:
        """Otherwise the folder may be a repository within that one."""
        names = {last_name(tree.top).lower(), *map(name_in, tree.addresses)}
        return folder == tree.top or name in names or bool(tree.seen and folder in self.present)

    def _named(self, folder: str, name: str, within: Tree | None) -> str | None:
        """A session in a subfolder records no top, but a clone mostly has its repository's name."""
        for each in upwards(folder):
            if (within and each == within.top) or is_home(each, self.home):
                break
            if last_name(each).lower() == name and (each == folder or each not in self.present):
                return each
        return None

    def _add_guesses(self, folders: Iterable[str]) -> None:
        """A folder that is gone takes in its subfolders, unless it seems to have held projects."""
        loose = {folder for folder in folders if not self.around(folder)}
        holding = {
            above
            for tree in self.trees.values()
            if not tree.layout or tree.main
            for above in upwards(parent_of(tree.main or tree.top))
        }
        children = defaultdict(set)
        for folder in loose:
            for above in loose.intersection(upwards(parent_of(folder))):
                child = below(folder, above).partition("/")[0]
                if child.lower() not in PART_NAMES and not child.startswith("."):
                    children[above].add(child)
        names = {tree.layout.name.lower() for tree in self.trees.values() if tree.layout}
        for folder in sorted(loose):
            # Worktrees elsewhere show that a folder above this one has a repository's name.
            above_it = (each for each in upwards(folder) if each not in self.present)
            top = next((each for each in above_it if last_name(each).lower() in names), None)
            if top and not (self.around(folder) or top in holding or is_shelf(top, self.home)):
                self._plant(top)
            if not self.around(folder):
                is_there = folder in self.present
                holds_many = is_shelf(folder, self.home) or folder in holding
                holds_many = holds_many or len(children[folder]) > 1
                tree = self._plant(folder, encloses=not (holds_many or is_there))
                tree.is_shelf = holds_many
