"""Gives each entry its cycle, for formats in which every record names its parent."""

import struct
from dataclasses import dataclass, field, replace

from xxhash import xxh3_64_digest

from minerd.harnesses.branches import Branches
from minerd.harnesses.entry import Entry

_HASH_BYTES = 8
# A prompt that is not queued is stored within a few milliseconds of being sent.
_QUEUE_MILLISECONDS = 100
# After this, the harness was closed while it waited, and a prompt was slow for another reason.
_LONGEST_RETRY_WAIT = 900_000


@dataclass(slots=True)
class _Node:
    """How the conversation stands after one entry."""

    position: int = -1
    time: int = 0
    cycle: int = 0
    cycle_start: int = 0
    last_acted: int = 0  # The time of the last answer or result on the path to here.
    waits_to_retry: bool = False


_PACKED_NODE = struct.Struct("5q?")  # It has the fields of `_Node`, in their order.


@dataclass(slots=True)
class Tree:
    """Follows a session's parent links. It holds no conversation text."""

    cycles: int = 0
    leaf_id: str | None = None
    leaf: _Node = field(default_factory=_Node)
    branches: Branches = field(default_factory=Branches)
    _root: _Node = field(default_factory=_Node)
    # These lie side by side. A dict would take six times the memory, and only a branch looks back.
    _id_hashes: bytearray = field(default_factory=bytearray)
    _nodes: bytearray = field(default_factory=bytearray)

    def for_resuming(self) -> "Tree":
        """The little that is needed to go on after an append."""
        return Tree(self.cycles, self.leaf_id, replace(self.leaf), Branches(resumed=True))

    def restart(self, entry: Entry) -> None:
        """A header in mid-file starts another conversation, which abandons nothing."""
        self._root = replace(self.leaf, position=entry.index, last_acted=0, waits_to_retry=False)
        self.leaf_id, self.leaf = None, replace(self._root)

    def add(
        self,
        entry: Entry,
        id: str | None,
        parent_id: str | None,
        sent: int,
        *,
        retries: bool = False,
        entries: int = 1,
    ) -> None:
        """Set the entry's cycle. An entry without an id follows the one before it.

        Its record gives so many `entries`, from this one's index on.
        """
        if id is not None and parent_id != self.leaf_id:
            # A record that was written twice is no branch. It cannot be newer than the leaf.
            twin = self._find(id) if entry.time <= self.leaf.time else None
            if twin and twin.time == entry.time:
                entry.cycle, entry.cycle_start = twin.cycle, twin.cycle_start
                return
            self._branch(entry, parent_id)
        node = self.leaf
        node.position, node.time = entry.index + entries - 1, entry.time
        if entry.kind == "assistant" or entry.kind == "result":
            node.last_acted, node.waits_to_retry = entry.time, False
        elif entry.kind == "human" or entry.kind == "prompt":
            retrying = node.waits_to_retry and sent - node.last_acted < _LONGEST_RETRY_WAIT
            held = retrying and entry.time - sent > _QUEUE_MILLISECONDS
            entry.queued = node.cycle > 0 and sent > 0 and (held or sent < node.last_acted)
            if not entry.queued:
                self.cycles += 1
                node.cycle, node.cycle_start, node.waits_to_retry = self.cycles, entry.time, False
        elif retries:
            node.waits_to_retry = node.last_acted > 0
        if not node.cycle:
            node.cycle_start = entry.time
        entry.cycle, entry.cycle_start = node.cycle, node.cycle_start
        if id is not None:
            self.leaf_id = id
            self._id_hashes += xxh3_64_digest(id.encode())
            self._nodes += _PACKED_NODE.pack(
                node.position,
                node.time,
                node.cycle,
                node.cycle_start,
                node.last_acted,
                node.waits_to_retry,
            )

    def _find(self, id: str) -> _Node | None:
        """The latest entry with this id."""
        offset = self._id_hashes.rfind(xxh3_64_digest(id.encode()))
        start = offset // _HASH_BYTES * _PACKED_NODE.size
        return _Node(*_PACKED_NODE.unpack_from(self._nodes, start)) if offset >= 0 else None

    def _branch(self, entry: Entry, parent_id: str | None) -> None:
        """Make the entry's parent the leaf."""
        self.branches.look_back()
        # Only earlier entries can be parents, so links cannot loop. A lost parent is bridged.
        parent = replace(self._root) if parent_id is None else self._find(parent_id) or self.leaf
        if parent.position < self.leaf.position:
            self.branches.jump(entry.index, parent.position)
        self.leaf = parent

    def abandoned(self) -> list[tuple[int, int]]:
        return self.branches.abandoned(self.leaf.position)
