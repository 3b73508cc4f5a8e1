"""Asks the index which passages fit an expression. It reads no text."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import orjson

from minerd.catalog.listing import Listing
from minerd.catalog.pins import Stretch, by_precedence, includes
from minerd.search.passages import Kind
from minerd.search.store import POSITION_BITS, Store

# A word that is only a part of an identifier counts for less than one that stands alone.
_SCORE = "-bm25(words, 1, 0.6)"
_MATCHES = f"""
SELECT words.rowid, {{score}}, kind, cycle, cycle_start, fingerprint, wording, imported, length,
    kind = {Kind.REPLY}
        AND cycle IS NOT (SELECT cycle FROM passages AS next WHERE next.id = words.rowid + 1)
FROM words CROSS JOIN passages ON passages.id = words.rowid
WHERE words MATCH ? AND words.rowid >> {POSITION_BITS} {{among}} temp.listed
    AND ? >> kind & 1 AND cycle_start >= ? AND cycle_start < ?
ORDER BY words.rowid DESC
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
    length: int
    is_answer: int  # It is the agent's last word in its cycle.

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
    unselected: Collection[int]  # The numbers of all other sessions in it.
    window: range
    kinds: Collection[Kind] = tuple(Kind)
    cycles: Mapping[str, Sequence[Stretch]] | None = None  # By source. None stands for all.

    def __post_init__(self) -> None:
        # The shorter of the two lists says the same, and is quicker to hand over.
        self._lists_selected = len(self.sessions) < len(self.unselected)
        numbers = sorted(self.sessions if self._lists_selected else self.unselected)
        self.store.db.execute("CREATE TEMP TABLE listed (number INTEGER PRIMARY KEY)")
        insert = "INSERT INTO listed SELECT value FROM json_each(?)"
        self.store.db.execute(insert, (orjson.dumps(numbers).decode(),))

    def matches(self, expression: str, most: int | None = None) -> list[Match]:
        """Those of the newest sessions come first. They have a score only if they are to be ranked,
        and so are neither all nor just one."""
        query = _MATCHES.format(
            score=_SCORE if most and most > 1 else 0,
            among="IN" if self._lists_selected else "NOT IN",
        )
        values = (
            expression,
            sum(1 << kind for kind in self.kinds),
            self.window.start,
            self.window.stop,
        )
        with closing(self.store.db.execute(query, values)) as rows:
            found: Iterator[Match] = map(Match._make, rows)
            if (cycles := self.cycles) is not None:
                found = (
                    m for m in found if includes(cycles[self.sessions[m.session].source], m.cycle)
                )
            return list(islice(found, most))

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
