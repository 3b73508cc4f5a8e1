"""A source's listings in memory. To load 30,000 takes longer than all the rest of a search."""

from collections import defaultdict
from itertools import chain
from sys import intern

from minerd.catalog.listing import Listing
from minerd.catalog.store import Store

_RECURRING = "status", "harness", "project", "address", "main", "branch"


class KeptListings:
    """It blocks. Those who get its listings must not change them."""

    def __init__(self) -> None:
        self._by_path: dict[str, list[Listing]] | None = None
        self._all: list[Listing] = []
        self._changed: set[str] = set()

    def note(self, store: Store) -> None:
        """Call it for each store that was opened, after its last change."""
        if store.is_new:
            self._by_path, store.is_new = None, False
        if self._by_path is not None:
            self._changed |= store.changed
        store.changed.clear()

    def all(self, store: Store) -> list[Listing]:
        """What `store.all` would give, without fingerprints."""
        self.note(store)
        if self._by_path is None:
            self._all, self._by_path = store.all(fingerprints=False), defaultdict(list)
            for item in self._all:
                self._by_path[item.path].append(item)
                # Shared strings take less memory, and each pass over the listings is quicker.
                for name in _RECURRING:
                    setattr(item, name, intern(getattr(item, name)))
        elif self._changed:
            self._by_path.update((path, store.at(path)) for path in self._changed)
            self._all = list(
                chain.from_iterable(map(self._by_path.__getitem__, sorted(self._by_path)))
            )
        self._changed.clear()
        return self._all
