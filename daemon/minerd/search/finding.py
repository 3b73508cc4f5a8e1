"""Answers one query from the index. It blocks."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from minerd.search.excerpt import Marker
from minerd.search.matches import Match, Scope
from minerd.search.query import Term, expression, loosened
from minerd.search.ranking import Ranked, ranked

# Of words that are everywhere, only the newest matches are ranked.
MOST_RANKED = 3000
_MOST_FOR_ONE_WORD = 1000
_MOST_LOOSE_TERMS = 12
# With fewer hits than this, what comes close is offered too.
_FEW = 3
_MOST_NEAR = 5
_LEAST_SHARE = 0.5


@dataclass
class Found:
    hits: list[Ranked] = field(default_factory=list)
    near: list[Ranked] = field(default_factory=list)
    in_session: Counter[int] = field(default_factory=Counter)  # All hits, by session.
    is_capped: bool = False
    absent: list[str] = field(default_factory=list)  # The terms that no passage has.


def matching(
    scope: Scope, terms: Sequence[Term], most: int | None = None
) -> tuple[list[Term], list[Match]]:
    """The passages that have every term. A word that stands nowhere is taken for a word's start."""
    if found := scope.matches(expression(terms), most):
        return list(terms), found
    wider = [term if scope.matches(term.expression, 1) else term.widened() for term in terms]
    return wider, scope.matches(expression(wider), most) if wider != terms else []


def find(scope: Scope, terms: Sequence[Term], offset: int, limit: int) -> Found:
    if not terms:
        return Found()
    terms, copies_too = matching(scope, terms, MOST_RANKED)
    matches = scope.originals(copies_too)
    found = Found(
        hits=list(islice(ranked(scope.store, matches, Marker(terms)), offset, offset + limit)),
        in_session=Counter(match.session for match in matches),
        is_capped=len(copies_too) == MOST_RANKED,
    )
    if not matches:
        found.absent = [term.typed for term in terms if not scope.matches(term.expression, 1)]
    room = min(limit - len(matches), _MOST_NEAR)
    if len(matches) < _FEW and room > 0 and not offset and (loose := loosened(terms)) != terms[:1]:
        loose = loose[:_MOST_LOOSE_TERMS]
        near = _near(scope, loose, {match.exchange for match in matches})
        found.near = list(islice(ranked(scope.store, near, Marker(loose)), room))
    return found


def _near(scope: Scope, terms: Sequence[Term], taken: set[tuple[int, int]]) -> list[Match]:
    """The best passage of each cycle that has most of the terms, in whichever of its passages.

    A person remembers the problem's words and the solution's, which seldom stand in one message.
    """
    passages: dict[int, Match] = {}
    in_passage: dict[int, float] = defaultdict(float)
    in_cycle: dict[tuple[int, int], float] = defaultdict(float)
    counts: Counter[tuple[int, int]] = Counter()
    weights = []
    for term in terms:
        matches = scope.matches(term.expression, _MOST_FOR_ONE_WORD)
        cycles = {match.exchange for match in matches}
        # The rarer a word, the more it tells. One that stands nowhere may be a slip of memory.
        weight = math.log(2 + _MOST_FOR_ONE_WORD / len(cycles)) if cycles else 1
        weights.append(weight)
        counts.update(cycles)
        for cycle in cycles:
            in_cycle[cycle] += weight
        for match in matches:
            earlier = passages.get(match.id)
            passages[match.id] = (
                match._replace(score=match.score + earlier.score) if earlier else match
            )
            in_passage[match.id] += weight
    whole = sum(weights)
    return scope.originals(
        match._replace(score=match.score * (in_passage[match.id] / whole) * share**2)
        for match in passages.values()
        if (share := in_cycle[match.exchange] / whole) > _LEAST_SHARE
        and counts[match.exchange] > _LEAST_SHARE * len(terms)
        and match.exchange not in taken
    )
