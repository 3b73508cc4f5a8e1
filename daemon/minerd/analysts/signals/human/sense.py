"""Tells when two orders about one thing want the opposite. Their terms are then nearly the same."""

import re
from functools import lru_cache
from typing import NamedTuple

from minerd.analysts.signals.human.terms import REFUSED, REMEMBERED, Terms, terms_of
from minerd.analysts.signals.human.wording import plain

_TIMING = re.compile(r"\b(?:before|after)\b|[前後](?=[にで])")
# A number after "use" is a version or a setting. Elsewhere it is mostly a ticket's.
_CHOSEN = re.compile(r"\b(?:use|always|target|prefer) (?:[\w-]+ ){0,2}v?(\d+(?:\.\d+)*)\b")


class _Sense(NamedTuple):
    wanted: Terms
    refused: Terms
    timing: frozenset[str]
    numbers: frozenset[str]


@lru_cache(maxsize=REMEMBERED)
def _sense(order: str) -> _Sense:
    terms, words = terms_of(order), plain(order)
    refused = frozenset(term.removeprefix(REFUSED) for term in terms if term.startswith(REFUSED))
    timing, numbers = frozenset(_TIMING.findall(words)), frozenset(_CHOSEN.findall(words))
    return _Sense(terms - refused, refused - terms, timing, numbers)


def differ_in_sense(one: str, other: str) -> bool:
    """As do "tabs, not spaces" and "spaces", "before" and "after", or two versions."""
    first, second = _sense(one), _sense(other)
    is_reversed = bool(first.refused & second.wanted or second.refused & first.wanted)
    pairs = (first.timing, second.timing), (first.numbers, second.numbers)
    return is_reversed or any(mine and its and mine.isdisjoint(its) for mine, its in pairs)
