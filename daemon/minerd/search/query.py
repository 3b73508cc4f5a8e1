"""Reads what a person typed. Only quotation marks, `OR` and a final `*` mean anything. No input
is an error, and none of it reaches FTS5 as syntax."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

from minerd.search.words import UNSPACED, parts_of, words_of

_PIECE = re.compile(r'(?<!\S)["“„«「]([^"“”«»「」]+)["”“»」]|\S+')
_SENTENCE_MARKS = re.compile("[、。，？！；]")
_MOST_PIECES = 200
_MOST_TERMS = 32
_MOST_WORDS = 64
_SHORTEST_PREFIX = 3
# The words that make a question of a query. They count only in a phrase, or if there are no others.
_FILLER = frozenset(
    "a about an and are as at be been by can could did do does for from had has have how i in is "  # noqa: SIM905
    "it its me my of on or our should so that the their there these this those to was we were "
    "what when where which who why with would you your".split()
)
# In "how did we fix the redirect", the fix need not have been called one.
_QUESTION = re.compile(r"\s*(?:how|what|when|where|why|which) (?:did|do|have|had|was|were)\b", re.I)
_ASKING = frozenset(
    "again ask asked decide decided discuss discussed ever fix fixed get got happen happened last "  # noqa: SIM905
    "mention mentioned resolve resolved said say solve solved talk talked tell time told".split()
)
_SCRIPT_RUN = re.compile(f"([\u3041-\u309f]+)|[\u30a0-\u30ff]+|([{UNSPACED}](?<![\u3040-\u30ff]))+")


class Spelling(NamedTuple):
    words: tuple[str, ...]  # They are folded, and must stand in this order.
    is_prefix: bool  # The last may be only the start of a word.


@dataclass(frozen=True)
class Term:
    """A word, an identifier, a path or a phrase. A passage must have one of its spellings."""

    typed: str
    spellings: tuple[Spelling, ...]
    is_quoted: bool = False

    @property
    def expression(self) -> str:
        phrases = (f'"{" ".join(words)}"{" *" * is_prefix}' for words, is_prefix in self.spellings)
        return f"({' OR '.join(phrases)})"

    def widened(self) -> "Term":
        """It also fits longer words. A longer number is another number."""
        if self.is_quoted:
            return self
        spellings = (
            Spelling(
                words, is_prefix or (len(words[-1]) >= _SHORTEST_PREFIX and words[-1].isalpha())
            )
            for words, is_prefix in self.spellings
        )
        return replace(self, spellings=tuple(spellings))


def parse(query: str) -> list[Term]:
    """It has none if the query has no letter or digit."""
    terms: list[Term] = []
    for piece in islice(_PIECE.finditer(query), _MOST_PIECES):
        if piece[1]:
            terms += filter(None, [_term(piece[1], is_quoted=True)])
        else:
            terms += filter(None, map(_term, _SENTENCE_MARKS.split(piece[0])))
        if len(terms) > 2 and terms[-2].typed == "OR" and not terms[-2].is_quoted:
            first, last = terms[-3], terms[-1]
            terms[-3:] = [Term(f"{first.typed} OR {last.typed}", first.spellings + last.spellings)]
    unique = list({term.expression: term for term in terms}.values())
    telling = _without(unique, _FILLER)
    return (_without(telling, _ASKING) if _QUESTION.match(query) else telling)[:_MOST_TERMS]


def _without(terms: list[Term], words: frozenset[str]) -> list[Term]:
    """Unless that would leave none."""
    return [t for t in terms if t.is_quoted or t.typed.rstrip("?,.").lower() not in words] or terms


def _term(typed: str, *, is_quoted: bool = False) -> Term | None:
    if not (words := words_of(typed)[:_MOST_WORDS]):
        return None
    spellings = [words]
    if not is_quoted:
        # `retryLimit`, `retry_limit` and `RETRY-LIMIT` all find each other.
        spellings.append([part for word in words for part in parts_of(word) or [word]])
        if re.fullmatch(r"[A-Za-z]+(?:[_-][A-Za-z]+)+", typed):
            spellings.append(["".join(words)])
    unique = dict.fromkeys(tuple(word.lower() for word in each) for each in spellings)
    is_prefix = not is_quoted and typed.endswith("*")
    return Term(typed, tuple(Spelling(each, is_prefix) for each in unique), is_quoted)


def expression(terms: Sequence[Term]) -> str:
    return " AND ".join(term.expression for term in terms)


def loosened(terms: Sequence[Term]) -> list[Term]:
    """The smaller pieces by which a passage may come close to the query."""
    pieces = (piece for term in terms for piece in _pieces(term))
    return list({piece.expression: piece for piece in pieces if piece}.values())


def _pieces(term: Term) -> Iterator[Term | None]:
    if term.is_quoted:
        yield from loosened(parse(term.typed))
        return
    # A sentence without spaces is split where its script changes. Hiragana is mostly grammar.
    runs = list(_SCRIPT_RUN.finditer(term.typed))
    if not runs:
        yield term.widened()
        return
    yield from parse(_SCRIPT_RUN.sub(" ", term.typed))
    for run in runs:
        if run[2] and len(run[0]) > 2:
            yield from (_term(first + second) for first, second in pairwise(run[0]))
        elif not run[1] or len(runs) == 1:
            yield _term(run[0])
