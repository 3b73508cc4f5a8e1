"""Follows a session's parent links, to give each entry its cycle and to find abandoned branches."""

from dataclasses import dataclass, field
from typing import NamedTuple

from minerd.sessions.entry import Entry


class BranchedEarlier(Exception):
    """An appended entry does not continue where the last read ended. Read from the start."""


class _Node(NamedTuple):
    position: int = -1
    time: int = 0
    busy_until: int = 0  # When the agent last acted on the path to here.
    cycle: int = 0
    cycle_start: int = 0


@dataclass(slots=True)
class Tree:
    cycles: int = 0
    leaf_id: str | None = None
    leaf: _Node = field(default_factory=_Node)
    resumed: bool = False
    _root: _Node = field(default_factory=_Node)
    _nodes: dict[str, _Node] = field(default_factory=dict)
    # Each entry whose parent is not the entry before it, with that parent's position.
    _jumps: list[tuple[int, int]] = field(default_factory=list)

    def tail(self) -> "Tree":
        """The little that is needed to go on after an append."""
        return Tree(self.cycles, self.leaf_id, self.leaf, resumed=True)

    def restart(self, entry: Entry) -> None:
        """A header in mid-file starts another conversation, which abandons nothing."""
        self.leaf_id = None
        self.leaf = self._root = self.leaf._replace(position=entry.index, busy_until=0)

    def add(self, entry: Entry, id: str | None, parent_id: str | None, sent: int) -> None:
        """Set the entry's cycle. An entry without an id follows the one before it."""
        parent = self.leaf
        if id is not None and parent_id != self.leaf_id:
            twin = self._nodes.get(id)
            if twin is not None and twin.time == entry.time:
                entry.cycle, entry.cycle_start = twin.cycle, twin.cycle_start
                return
            parent = self._branch(entry, parent_id)
        _, _, busy_until, cycle, cycle_start = parent
        if entry.kind == "assistant" or entry.kind == "result":
            busy_until = entry.time
        elif entry.kind == "human" or entry.kind == "prompt":
            entry.queued = cycle > 0 and 0 < sent < busy_until
            if not entry.queued:
                self.cycles += 1
                cycle, cycle_start = self.cycles, entry.time
        if not cycle:
            cycle_start = entry.time
        entry.cycle, entry.cycle_start = cycle, cycle_start
        self.leaf = _Node(entry.index, entry.time, busy_until, cycle, cycle_start)
        if id is not None:
            self.leaf_id = id
            self._nodes[id] = self.leaf

    def _branch(self, entry: Entry, parent_id: str | None) -> _Node:
        if self.resumed:
            raise BranchedEarlier
        # Only earlier entries can be parents, so links cannot loop. A lost parent is bridged.
        parent = self._root if parent_id is None else self._nodes.get(parent_id, self.leaf)
        if parent.position < self.leaf.position:
            self._jumps.append((entry.index, parent.position))
        return parent

    def abandoned(self) -> list[tuple[int, int]]:
        """The first and last position of each stretch that is off the path to the last entry."""
        stretches = []
        on_path = self.leaf.position
        for position, parent in reversed(self._jumps):
            if position <= on_path:
                stretches.append((parent + 1, position - 1))
                on_path = parent
        return stretches[::-1]
