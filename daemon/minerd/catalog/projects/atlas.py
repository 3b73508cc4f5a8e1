"""The projects, and which of them each place belongs to."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from minerd.catalog.projects.grouping import Groups, Node, names_of
from minerd.catalog.projects.memory import Decisions, Evidence
from minerd.catalog.projects.names import unique_names
from minerd.catalog.projects.paths import Spellings, below, is_within, key_of, last_name
from minerd.catalog.projects.place import Place, name_in
from minerd.catalog.projects.trees import Forest, Tree


@dataclass(slots=True, eq=False)
class Project:
    key: str = ""  # The key of `path`.
    path: str = ""  # No other project has the same path, or the same name.
    name: str = ""
    anchor: str = ""  # The user's decisions about it are stored under this key.
    trees: list[Tree] = field(default_factory=list)
    addresses: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)  # What its folders and addresses call it.
    is_apart: bool = False  # The user said that it is a project of its own.


class Location(NamedTuple):
    project: Project
    tree: Tree
    folders: list[str]  # The keys of the folder as recorded, and of where links led.
    inside: str  # The folder's path within its working tree.
    is_recorded: bool  # The session itself names its repository.


class Atlas:
    """It never changes, so threads may share it."""

    def __init__(
        self, evidence: Evidence, decisions: Decisions, present: Collection[str], home: str
    ) -> None:
        self.forest = forest = Forest(evidence, decisions, present, home)
        self.decisions = decisions
        self._groups = groups = Groups(forest, decisions)
        self._projects: defaultdict[Node, Project] = defaultdict(Project)
        self._stores: defaultdict[str, set[Project]] = defaultdict(set)
        self.spellings = Spellings(path for p, _ in evidence.places for path in (p.folder, p.main))
        for tree in forest.trees.values():
            if tree.top not in groups.displaced:
                self._add_tree(self._projects[groups.of(tree)], tree)
        # By address, the folders that a repository had before another took them.
        self.former_tops: defaultdict[str, list[str]] = defaultdict(list)
        for key, address in groups.displaced.items():
            self.former_tops[address].append(key.rpartition("#")[0])
            project = self._projects[groups.of(address)]
            project.addresses.add(address)
            project.called.add(name_in(address))
        self.locations = {
            place: self._location(self._projects[groups.of_place(place)], tree, place)
            for place, tree in forest.tree_of.items()
        }
        self.projects = list(self._projects.values())
        self.by_key: dict[str, Project] = {}
        self._name_projects()
        self.by_key = {project.key: project for project in self.projects}
        self.by_name = {each.project.name: each.project for each in self.locations.values()}

    @classmethod
    def empty(cls) -> "Atlas":
        return cls(Evidence(), Decisions(), (), "/")

    def around(self, key: str) -> Project | None:
        """The project of a folder that no session need have named."""
        node = self._groups.named(key)
        return self.by_key.get(key) or self._projects.get(node)

    def is_folder(self, path: str) -> bool:
        return key_of(path) in self.forest.present or key_of(path) in self.forest.trees

    def of_address(self, address: str) -> Project | None:
        return self._projects.get(self._groups.of(address))

    def locate(self, folder: str) -> Location | None:
        """For a folder that is none of the places."""
        real = self.forest.real(folder)
        tree, layout = self.forest.around(real), self.forest.layout(real)
        if layout and not (tree and is_within(tree.top, layout.holder)):
            project = self.around(layout.main or layout.holder)
            if project is None and (name := layout.name.lower()):
                called = [each for each in self.projects if name in each.called]
                project = called[0] if len(called) == 1 else None
            tree = Tree(layout.top, layout=layout)
        else:
            project = self.around(real)
        return self._location(project, tree, Place(folder)) if project and tree else None

    def _location(self, project: Project, tree: Tree, place: Place) -> Location:
        keys = self.forest.spellings(place.folder)
        inside = below(keys[-1] if keys[1:] else place.folder, tree.top)
        return Location(project, tree, keys, inside, bool(place.address or place.main))

    def _add_tree(self, project: Project, tree: Tree) -> None:
        project.trees.append(tree)
        if tree.layout and tree.layout.store and tree.layout.store not in self.forest.trees:
            self._stores[tree.layout.store].add(project)
        project.called |= names_of(tree)
        project.is_apart |= tree.top in self.decisions.apart
        if tree.address and tree.top:
            project.addresses.add(tree.address)

    def _name_projects(self) -> None:
        handles = {self._groups.of(a): key for key, a in sorted(self._groups.displaced.items())}
        reused = {key.rpartition("#")[0] for key in self._groups.displaced}
        in_use = {location.project for location in self.locations.values()}
        targets = set(self.decisions.joined.values())
        defaults = {}
        for node, project in self._projects.items():
            tree = min(project.trees, key=lambda t: self._rank(t, targets), default=None)
            if tree is None:
                project.key = project.anchor = handles.get(node, "")
                project.path = self.spellings.of(project.key)
                project.name = project.key.rpartition("#")[2]
            else:
                self._take_after(project, tree, tree.top in reused)
            if project in in_use:
                # The folders above a worktree would tell the user nothing.
                is_adrift = tree and tree.is_worktree and not project.is_apart
                defaults[project] = project.name, "" if is_adrift else project.path
        given = {}
        for key, name in self.decisions.names.items():
            if (named := self.around(key)) and (named not in given or named.anchor == key):
                given[named] = name, named.path
        names = unique_names(given)
        rest = sorted(defaults.keys() - given.keys(), key=lambda project: project.key)
        names |= unique_names({each: defaults[each] for each in rest}, set(names.values()))
        for project, name in names.items():
            project.name = name

    def _rank(self, tree: Tree, targets: Collection[str]) -> tuple[object, ...]:
        """The least gives the project its path. A new session should not change which that is."""
        return (
            tree.top in self.decisions.joined,
            tree.is_worktree,
            tree.top not in targets,
            tree.top not in self.forest.present,
            not tree.seen,
            last_name(tree.top).lower() != name_in(tree.address),
            tree.first,
            tree.top,
        )

    def _take_after(self, project: Project, tree: Tree, is_reused: bool) -> None:
        key = project.anchor = tree.top
        if tree.layout and self._stores[tree.layout.store] == {project} and not project.is_apart:
            key = tree.layout.store  # It outlasts each of its worktrees.
        name = last_name(self.spellings.of(key)).removesuffix(".git")
        if tree.is_worktree and tree.top not in self.decisions.apart:
            name = self._name_of_repository(tree) or name
        elif (is_reused or not tree.seen) and name_in(tree.address) not in ("", name.lower()):
            name = name_in(tree.address)  # A folder that was never seen may have been a worktree.
        project.key, project.path, project.name = key, self.spellings.of(key), name or key

    def _name_of_repository(self, worktree: Tree) -> str:
        layout = worktree.layout
        if worktree.address and not (layout and layout.name.lower() == name_in(worktree.address)):
            return name_in(worktree.address)
        if layout and layout.name:
            spelled = self.spellings.of(layout.store or layout.top)
            return last_name(spelled)[: len(layout.name)]
        return last_name(worktree.main) or "unknown repository"


def path_typed(atlas: Atlas, typed: str, as_path: str) -> str:
    """A project may be given by its name, where no folder is meant."""
    named = atlas.by_name.get(typed)
    return named.path if named and named.path and not atlas.is_folder(as_path) else as_path
