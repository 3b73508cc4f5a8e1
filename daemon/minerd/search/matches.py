"""Asks the index which passages fit an expression. It reads no text."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import orjson

from minerd.catalog.listing import Listing
from minerd.catalog.pins import Stretch, by_precedence, includes
from minerd.search.passages import Kind
from minerd.search.store import POSITION_BITS, Store

_ALL = -1
# A word that is only a part of an identifier counts for less than one that stands alone.
_MATCHES = f"""
SELECT words.rowid, {{score}}, kind, cycle, cycle_start, fingerprint, wording, imported
FROM words CROSS JOIN passages ON passages.id = words.rowid
WHERE words MATCH ? AND words.rowid >> {POSITION_BITS} IN temp.selected
    AND ? >> kind & 1 AND cycle_start >= ? AND cycle_start < ?
ORDER BY words.rowid DESC LIMIT ?
"""


class Match(NamedTuple):
    id: int
    score: float  # BM25. More is better.
    kind: int
    cycle: int
    cycle_start: int
    fingerprint: int
    wording: int  # Passages with the same text have the same.
    imported: int

    @property
    def session(self) -> int:
        return self.id >> POSITION_BITS

    @property
    def exchange(self) -> tuple[int, int]:
        return self.id >> POSITION_BITS, self.cycle


@dataclass
class Scope:
    """The part of the index that a selection covers."""

    store: Store
    sessions: Mapping[int, Listing]  # By their numbers in the index.
    window: range
    kinds: Collection[Kind] = tuple(Kind)
    cycles: Mapping[str, Sequence[Stretch]] | None = None  # By source. None stands for all.

    def __post_init__(self) -> None:
        db = self.store.db
        db.execute("CREATE TEMP TABLE selected (number INTEGER PRIMARY KEY)")
        numbers = orjson.dumps(sorted(self.sessions)).decode()
        db.execute("INSERT INTO selected SELECT value FROM json_each(?)", (numbers,))

    def matches(self, expression: str, most: int = _ALL) -> list[Match]:
        """Those of the newest sessions come first. Without `most` they have no score."""
        query = _MATCHES.format(score="0" if most == _ALL else "-bm25(words, 1, 0.6)")
        kinds = sum(1 << kind for kind in self.kinds)
        values = (
            expression,
            kinds,
            self.window.start,
            self.window.stop,
            _ALL if self.cycles else most,
        )
        found = map(Match._make, self.store.db.execute(query, values))
        if self.cycles is None:
            return list(found)
        within = ((match, self.cycles[self.sessions[match.session].source]) for match in found)
        return list(
            islice((m for m, own in within if includes(own, m.cycle)), most if most > 0 else None)
        )

    def originals(self, matches: Iterable[Match]) -> list[Match]:
        """Without their copies. An entry belongs to the session that a run would give it to."""
        first: dict[int, Match] = {}
        contested: list[tuple[int, Match]] = []
        imports = []
        for match in matches:
            key = match.fingerprint or -match.id
            if first.setdefault(key, match) is not match:
                contested.append((key, match))
            if match.imported:
                imports.append(match)
        numbers = {each.session for key, match in contested for each in (match, first[key])}
        ordered = by_precedence([self.sessions[number] for number in numbers])
        places = {listing.source: place for place, listing in enumerate(ordered)}
        for key, match in contested:
            first[key] = min(
                first[key], match, key=lambda m: (places[self.sessions[m.session].source], m.id)
            )
        if not imports:
            return list(first.values())
        # An import keeps the text, and the second in which the cycle began.
        own = {(m.wording, m.cycle_start // 1000) for m in first.values() if not m.imported}
        return [
            m
            for m in first.values()
            if not m.imported or (m.wording, m.cycle_start // 1000) not in own
        ]
