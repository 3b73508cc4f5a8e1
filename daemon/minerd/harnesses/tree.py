"""Follows a session's parent links, to give each entry its cycle and to find abandoned branches."""

import struct
from dataclasses import dataclass, field

from xxhash import xxh3_64_digest

from minerd.harnesses.entry import Entry


class BranchedEarlier(Exception):
    """An appended entry does not continue where the last read ended. Read from the start."""


# Position, time, when the agent last acted on the path to here (negative while it waits to retry),
# cycle, and the cycle's start.
_Node = tuple[int, ...]
_ORIGIN: _Node = (-1, 0, 0, 0, 0)
_PACKED_NODE = struct.Struct("5q")
_HASH_BYTES = 8
# A prompt that is not queued is stored within a few milliseconds of being sent.
_QUEUE_MILLISECONDS = 100


@dataclass(slots=True)
class Tree:
    cycles: int = 0
    leaf_id: str | None = None
    leaf: _Node = _ORIGIN
    resumed: bool = False
    _root: _Node = _ORIGIN
    # Packed side by side. A dict would take six times the memory, and only a branch looks back.
    _id_hashes: bytearray = field(default_factory=bytearray)
    _nodes: bytearray = field(default_factory=bytearray)
    # Each entry whose parent is not the entry before it, with that parent's position.
    _jumps: list[tuple[int, int]] = field(default_factory=list)

    def tail(self) -> "Tree":
        """The little that is needed to go on after an append."""
        return Tree(self.cycles, self.leaf_id, self.leaf, resumed=True)

    def restart(self, entry: Entry) -> None:
        """A header in mid-file starts another conversation, which abandons nothing."""
        self.leaf_id = None
        self.leaf = self._root = (entry.index, self.leaf[1], 0, *self.leaf[3:])

    def add(
        self,
        entry: Entry,
        id: str | None,
        parent_id: str | None,
        sent: int,
        *,
        retries: bool = False,
    ) -> None:
        """Set the entry's cycle. An entry without an id follows the one before it."""
        parent = self.leaf
        if id is not None and parent_id != self.leaf_id:
            # A record that was written twice is no branch. It cannot be newer than the leaf.
            twin = self._find(id) if entry.time <= self.leaf[1] else None
            if twin and twin[1] == entry.time:
                entry.cycle, entry.cycle_start = twin[3:]
                return
            parent = self._branch(entry, parent_id)
        _, _, busy_until, cycle, cycle_start = parent
        if entry.kind == "assistant" or entry.kind == "result":
            busy_until = entry.time
        elif entry.kind == "human" or entry.kind == "prompt":
            held = busy_until < 0 and entry.time - sent > _QUEUE_MILLISECONDS
            entry.queued = cycle > 0 and sent > 0 and (held or sent < abs(busy_until))
            if not entry.queued:
                self.cycles += 1
                cycle, cycle_start, busy_until = self.cycles, entry.time, abs(busy_until)
        elif retries:
            busy_until = -abs(busy_until)
        if not cycle:
            cycle_start = entry.time
        entry.cycle, entry.cycle_start = cycle, cycle_start
        self.leaf = (entry.index, entry.time, busy_until, cycle, cycle_start)
        if id is not None:
            self.leaf_id = id
            self._id_hashes += xxh3_64_digest(id.encode())
            self._nodes += _PACKED_NODE.pack(*self.leaf)

    def _find(self, id: str) -> _Node | None:
        """The latest entry with this id."""
        offset = self._id_hashes.rfind(xxh3_64_digest(id.encode()))
        start = offset // _HASH_BYTES * _PACKED_NODE.size
        return _PACKED_NODE.unpack_from(self._nodes, start) if offset >= 0 else None

    def _branch(self, entry: Entry, parent_id: str | None) -> _Node:
        if self.resumed:
            raise BranchedEarlier
        # Only earlier entries can be parents, so links cannot loop. A lost parent is bridged.
        parent = self._root if parent_id is None else self._find(parent_id) or self.leaf
        if parent[0] < self.leaf[0]:
            self._jumps.append((entry.index, parent[0]))
        return parent

    def abandoned(self) -> list[tuple[int, int]]:
        """The first and last position of each stretch that is off the path to the last entry."""
        stretches = []
        on_path = self.leaf[0]
        for position, parent in reversed(self._jumps):
            if position <= on_path:
                stretches.append((parent + 1, position - 1))
                on_path = parent
        return stretches[::-1]
