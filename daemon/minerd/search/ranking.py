"""Orders matches as someone who asks "where did I solve this?" would.

All matches get a rough merit from the index alone. The best are then read, a batch at a time, and
judged by their text. The batches do not depend on how many hits are wanted, so pages never overlap.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from minerd.search.excerpt import Mark, Marker, closest
from minerd.search.matches import Match
from minerd.search.passages import Kind, Passage
from minerd.search.store import Store

_BATCH = 100
# BM25 favours short text, which paths and commands always are.
_WEIGHTS: dict[int, float] = {
    Kind.PROMPT: 1.0,
    Kind.REPLY: 0.8,
    Kind.TYPED_COMMAND: 0.8,
    Kind.ERROR: 0.6,
    Kind.COMMAND: 0.55,
    Kind.FILE: 0.45,
    Kind.CALL: 0.45,
    Kind.NOTE: 0.45,
}
_ANSWER = 1.0  # What the agent says last tells how it went. The rest announces what it will try.
_PASTED = 0.6
# A line such as "Now the changelog:" has the best BM25, and tells nothing.
_TELLING_LENGTHS: dict[int, int] = {Kind.PROMPT: 60, Kind.REPLY: 250}
# A session that keeps returning to the words is about them.
_FOR_EACH_DOUBLING = 0.04
_MOST_DOUBLINGS = 5
_FOR_THE_NEWEST = 0.1
_HALF_LIFE = 60 * 86_400_000
_FOR_STANDING_TOGETHER = 0.5
_FOR_THE_VERY_SPELLING = 0.25
# Each hit lowers those that would tell the reader little more.
_SAME_SESSION = 0.75
_SAME_CYCLE = 0.8
_SAME_WORDS = 0.4


class Ranked(NamedTuple):
    match: Match
    passage: Passage
    marks: Sequence[Mark]
    shown: Sequence[Mark]
    is_pasted: bool  # The words that are shown.


def ranked(store: Store, matches: Sequence[Match], marker: Marker) -> Iterator[Ranked]:
    """The best first."""
    in_session = Counter(match.session for match in matches)
    newest = max((match.cycle_start for match in matches), default=0)
    merits = {
        match.id: match.score
        * _weight(match)
        * (1 + _FOR_EACH_DOUBLING * min(math.log2(in_session[match.session]), _MOST_DOUBLINGS))
        * (1 + _FOR_THE_NEWEST * 0.5 ** ((newest - match.cycle_start) / _HALF_LIFE))
        for match in matches
    }
    roughly, variety = _Variety().order(matches, merits), _Variety()
    while batch := [match for _, match in zip(range(_BATCH), roughly, strict=False)]:
        passages = [store.passage(match.id) for match in batch]
        found, finer = {}, {}
        for match, passage, marks in zip(
            batch, passages, marker.marks([passage.text for passage in passages]), strict=True
        ):
            found[match.id], factor = _judge(match, passage, marks, marker)
            finer[match.id] = merits[match.id] * factor
        yield from (found[match.id] for match in variety.order(batch, finer))


def _weight(match: Match) -> float:
    weight = _ANSWER if match.is_answer else _WEIGHTS[match.kind]
    return weight * math.sqrt(min(match.length / _TELLING_LENGTHS.get(match.kind, 1), 1))


def _judge(
    match: Match, passage: Passage, marks: list[Mark], marker: Marker
) -> tuple[Ranked, float]:
    """What to show of it, and the factor by which its text betters its rough merit."""
    terms, merit, pastes = marker.terms, 1.0, passage.pastes()
    own = [m for m in marks if not any(start <= m.start < end for start, end in pastes)]
    shown = closest(marks)
    if len(own) < len(marks):
        typed = closest(own)
        if _terms(typed) == _terms(shown):
            shown = typed
        merit = _PASTED + (1 - _PASTED) * _terms(own) / _terms(marks)
    if len(terms) > 1 and _terms(shown) > 1:
        filled = sum(m.end - m.start + 1 for m in shown) / (shown[-1].end - shown[0].start + 1)
        together = (_terms(shown) - 1) / (len(terms) - 1) * math.sqrt(min(filled, 1))
        merit *= 1 + _FOR_STANDING_TOGETHER * together
    # The index knows no punctuation and no endings, but `C++` is not `c`, nor `testing` `tests`.
    text = passage.text.lower()
    exact = sum(term.typed.lower().rstrip("*?,.") in text for term in terms)
    is_pasted = bool(shown) and not any(mark in own for mark in shown)
    return Ranked(match, passage, marks, shown, is_pasted), merit * (
        1 + _FOR_THE_VERY_SPELLING * exact / len(terms)
    )


def _terms(marks: Sequence[Mark]) -> int:
    return len({mark.term for mark in marks})


class _Variety:
    """Takes the best match again and again, each time lowering those that are like it."""

    def __init__(self) -> None:
        self._sessions: Counter[int] = Counter()
        self._cycles: Counter[tuple[int, int]] = Counter()
        self._wordings: Counter[int] = Counter()

    def order(self, matches: Sequence[Match], merits: dict[int, float]) -> Iterator[Match]:
        heap = [(-merits[match.id], -match.id, match) for match in matches]
        heapq.heapify(heap)
        while heap:
            stated, tie, match = heapq.heappop(heap)
            # A merit only falls, so it need be brought up to date only when it reaches the top.
            if (now := -merits[match.id] * self._factor(match)) > stated:
                heapq.heappush(heap, (now, tie, match))
                continue
            self._sessions[match.session] += 1
            self._cycles[match.exchange] += 1
            self._wordings[match.wording] += 1
            yield match

    def _factor(self, match: Match) -> float:
        return (
            _SAME_SESSION ** min(self._sessions[match.session], 6)
            * _SAME_CYCLE ** min(self._cycles[match.exchange], 3)
            * _SAME_WORDS ** min(self._wordings[match.wording], 2)
        )
