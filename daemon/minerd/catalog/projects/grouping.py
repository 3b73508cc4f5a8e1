"""Joins working trees into projects."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import product

from minerd.catalog.projects.memory import Decisions
from minerd.catalog.projects.paths import innermost, last_name, parent_of
from minerd.catalog.projects.place import Place, name_in
from minerd.catalog.projects.trees import Forest, Tree

# A tree, an address, or something else that trees have in common.
Node = Hashable


def names_of(tree: Tree) -> set[str]:
    """What the tree's repository may be called, in lower case."""
    if not tree.is_worktree:
        own = last_name(tree.top).removesuffix(".git")
    else:
        own = tree.layout.name if tree.layout else ""
    return {own.lower(), name_in(tree.address)} - {""}


class Groups:
    def __init__(self, forest: Forest, decisions: Decisions) -> None:
        self._forest, self._decisions = forest, decisions
        self._leaders: dict[Node, Node] = {}
        # The addresses of repositories whose folder has passed to another, by `FOLDER#NAME`.
        self.displaced: dict[str, str] = {}
        trees = [tree for tree in forest.trees.values() if tree.top not in forest.declared]
        self._homes: defaultdict[str, list[Tree]] = defaultdict(list)
        for tree in forest.trees.values():
            for address in () if tree.is_worktree else tree.addresses:
                self._homes[address].append(tree)
        # A join adds to what the evidence says. A split overrules it.
        trees += (forest.trees[top] for top in decisions.joined if top not in decisions.apart)
        for tree in trees:
            self._join_by_identity(tree)
        for tree in trees:
            self._join_to_main(tree)
        self._join_as_told()
        self._join_by_name([tree for tree in trees if tree.layout and not tree.main])

    def of(self, node: Node) -> Node:
        """The same for all nodes of one project."""
        leader = node
        while leader in self._leaders:
            leader = self._leaders[leader]
        while node != leader:
            self._leaders[node], node = leader, self._leaders[node]
        return leader

    def of_place(self, place: Place) -> Node:
        forest = self._forest
        tree, address = forest.tree_of[place], forest.address_of(place)
        if tree.top in self._decisions.apart:
            return self.of(tree)
        if address and (address != tree.address or not tree.top):
            return self.of(address)
        if place.main and tree.is_worktree and not address:
            return self.of(forest.around(forest.real(place.main)) or tree)
        return self.of(tree)

    def named(self, key: str) -> Node | None:
        node = self.displaced.get(key) or self._forest.around(key)
        return None if node is None else self.of(node)

    def _join(self, one: Node, other: Node) -> None:
        if (one := self.of(one)) != (other := self.of(other)):
            self._leaders[one] = other

    def _join_by_identity(self, tree: Tree) -> None:
        if tree.seen and tree.seen[-1].clone:
            self._join(tree, ("clone", tree.seen[-1].clone))
        for address in tree.addresses:
            if tree.top and (address == tree.address or self._was_renamed(tree, address)):
                self._join(address, tree)
            else:
                self.displaced.setdefault(f"{tree.top}#{name_in(address)}", address)

    def _was_renamed(self, tree: Tree, former: str) -> bool:
        """Whether the repository changed its address, rather than the folder its repository."""
        clone = tree.seen[-1].clone if tree.seen else ""
        same_clone = clone and any((s.clone, s.address) == (clone, former) for s in tree.seen)
        same_name = name_in(former) == name_in(tree.address)
        elsewhere = {each.address for each in self._homes[former]} - {tree.address}
        if not elsewhere:
            return bool(same_clone or same_name)
        # With a folder of its own for each address, they are two repositories.
        if elsewhere != {former} or self._homes[tree.address] != [tree]:
            return False
        is_cloned_elsewhere = any(each.seen for each in self._homes[former] if each is not tree)
        return same_name or bool(same_clone and not is_cloned_elsewhere)

    def _join_to_main(self, tree: Tree) -> None:
        forest = self._forest
        main = forest.around(tree.main) if tree.main else None
        if main is None and tree.layout and not tree.seen:
            main = forest.around(parent_of(tree.layout.holder))
            main = main if main and main.top != tree.top and main.encloses else None
        if main and not self._differ(tree, main):
            self._join(tree, main)
            tree.main = tree.main or main.top

    def _differ(self, worktree: Tree, main: Tree) -> bool:
        """The folder that the worktree came from may hold another repository by now."""
        if worktree.address and main.address:
            same = self.of(worktree.address) == self.of(main.address)
            return not same and name_in(worktree.address) != name_in(main.address)
        clones = [tree.seen[-1].clone for tree in (worktree, main) if tree.seen]
        known = worktree.address or main.address
        return bool(known) and len(clones) == 2 and all(clones) and clones[0] != clones[1]

    def _join_as_told(self) -> None:
        joined, forest = self._decisions.joined, self._forest
        for top, into in joined.items():
            self._join(self.displaced.get(top) or forest.trees[top], self.named(into) or into)
        for tree in forest.trees.values() if joined else ():
            # A folder of worktrees is joined as a whole.
            is_unknown = tree.layout and not (tree.main or tree.seen or tree.addresses)
            above = is_unknown and innermost(tree.top, joined)
            if above and tree.top not in forest.declared:
                self._join(tree, forest.trees[above])

    def _join_by_name(self, worktrees: list[Tree]) -> None:
        """A worktree whose path gives only a name goes to the one repository that has it."""
        trees = self._forest.trees.values()
        addressed = {self.of(tree) for tree in trees if tree.address}
        housed = {self.of(tree) for tree in trees if not tree.is_worktree}
        known = addressed | housed | {self.of(tree) for tree in trees if tree.seen}
        owners: defaultdict[str, set[Node]] = defaultdict(set)  # By name, and by store.
        for tree in trees:
            if self.of(tree) in known and not (tree.is_shelf or tree.top in self._decisions.apart):
                for sign in _signs(tree):
                    owners[sign].add(self.of(tree))
        unknown = [tree for tree in worktrees if self.of(tree) not in known]
        # A folder with no address goes with worktrees that have one, if neither has another choice.
        homeless = {self.of(tree) for tree in worktrees if not tree.seen} & (addressed - housed)
        choices: defaultdict[Node, set[Node]] = defaultdict(set)
        for groups in owners.values():
            for group, home in product(groups & homeless, groups & (housed - addressed)):
                choices[group].add(home)
                choices[home].add(group)
        for group, (home, *others) in choices.items():
            if not others and len(choices[home]) == 1:
                self._join(group, home)
        chosen = [{self.of(g) for sign in _signs(tree) for g in owners[sign]} for tree in unknown]
        for tree, groups in zip(unknown, chosen, strict=True):
            if len(groups) == 1:
                self._join(tree, groups.pop())
            elif signs := _signs(tree):
                self._join(tree, ("worktrees", max(signs, key=lambda sign: "/" not in sign)))


def _signs(tree: Tree) -> set[str]:
    return names_of(tree) | {tree.layout.store if tree.layout else ""} - {""}
