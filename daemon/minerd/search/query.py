"""Reads what a person typed. Only quotation marks and a final `*` mean anything, so that no input
is an error, and none of it reaches FTS5 as syntax."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from minerd.search.words import UNSPACED, parts_of, words_of

_PIECE = re.compile(r'(?<!\S)["“„«「]([^"“”«»「」]+)["”“»」]|\S+')
_SENTENCE_MARKS = re.compile("[、。，？！；]")
_MOST_TERMS = 32
_MOST_WORDS = 64
_SHORTEST_PREFIX = 3
# The words that make a question of a query. They count only in a phrase, or if there are no others.
_FILLER = frozenset(
    "a about an and are as at be been by can could did do does for from had has have how i in is "  # noqa: SIM905
    "it its me my of on or our should so that the their there these this those to was we were "
    "what when where which who why with would you your".split()
)
_SCRIPT_RUN = re.compile(f"([\u3041-\u309f]+)|[\u30a0-\u30ff]+|([{UNSPACED}](?<![\u3040-\u30ff]))+")


@dataclass(frozen=True)
class Term:
    """A word, an identifier, a path or a phrase. A passage must have one of its spellings."""

    typed: str
    spellings: tuple[tuple[str, ...], ...]  # Each is a run of folded words.
    is_quoted: bool = False
    is_prefix: bool = False

    @property
    def expression(self) -> str:
        end = " *" if self.is_prefix else ""
        phrases = (f'"{" ".join(words)}"{end}' for words in self.spellings)
        return f"({' OR '.join(phrases)})"

    def widened(self) -> "Term":
        """It also fits longer words. A longer number is another number."""
        last = self.spellings[0][-1]
        may = not self.is_quoted and len(last) >= _SHORTEST_PREFIX and last.isalpha()
        return replace(self, is_prefix=True) if may else self


def parse(query: str) -> list[Term]:
    """It has none if the query has no letter or digit."""
    terms: dict[str, Term] = {}
    for piece in _PIECE.finditer(query):
        if piece[1]:
            found = [_term(piece[1], is_quoted=True)]
        else:
            found = list(map(_term, _SENTENCE_MARKS.split(piece[0])))
        terms.update((term.expression, term) for term in found if term)
    telling = [term for term in terms.values() if not _is_filler(term)]
    return (telling or list(terms.values()))[:_MOST_TERMS]


def _is_filler(term: Term) -> bool:
    word = term.typed.rstrip("?,.")
    return not term.is_quoted and word.lower() in _FILLER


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
    return Term(typed, tuple(unique), is_quoted, not is_quoted and typed.endswith("*"))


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
