"""Finds a query's words in a passage, and picks the stretch that shows them best."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from minerd.search.query import Term
from minerd.search.words import UNSPACED, parts_of, stems, words_of

_LENGTH = 240
_LEAD = 60  # The most that is shown before the first mark, where the text is too long for all.
_MOST_MARKS = 400
# Each match is a word, or a character of a script without spaces, with any combining marks.
_TOKEN = re.compile(
    rf"[{UNSPACED}][\u3099\u309a\uff9e\uff9f]?"
    rf"|(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0591-\u05c2\u064b-\u065f\u0900-\u0963\u0980-\u0dff])+"
)
_ASCII_TOKEN = re.compile("[A-Za-z0-9]+")
_WIDE = re.compile(f"[{UNSPACED}]")
_SENTENCE_START = re.compile(r"(?:[.!?:]\s|[\n。！？])\s*")
# Porter's rules can change a stem's last letters, so only the others are sure to be in the text.
_UNSURE_LETTERS = 2


class Mark(NamedTuple):
    start: int
    end: int
    term: int


class Marker:
    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        self._stems = stems(word for term in terms for each, _ in term.spellings for word in each)
        self._openings = tuple(
            {stem[: max(len(stem) - _UNSURE_LETTERS, 1)] for stem in self._stems.values()}
        )
        self._spellings = [
            (number, [self._stems[word] for word in words], is_prefix)
            for number, term in enumerate(terms)
            for words, is_prefix in term.spellings
        ]
        self._pieces = lru_cache(None)(self._pieces_of)

    def _pieces_of(self, token: str) -> list[list[tuple[str, int, int]]]:
        """The token as a whole and in parts, each with its stretch. It is empty if none can fit."""
        whole = [(word.lower(), 0, len(token)) for word in words_of(token)]
        parts, end = [], 0
        for part in parts_of(token):
            parts.append((part.lower(), end, end := end + len(part)))
        may_fit = any(word.startswith(self._openings) for word, _, _ in whole + parts)
        return [whole, parts or whole] if may_fit else []

    def marks(self, texts: Sequence[str]) -> list[list[Mark]]:
        """For each text, in order of their starts."""
        readings = [list(self._readings(text)) for text in texts]
        words = {word for each in readings for reading in each for word, _, _ in reading}
        self._stems |= stems(words - self._stems.keys() - {""})
        return [
            sorted({mark for reading in each for mark in self._marks(reading)})[:_MOST_MARKS]
            for each in readings
        ]

    def _readings(self, text: str) -> Iterator[list[tuple[str, int, int]]]:
        """The words that may fit, with identifiers whole and in parts. "" stands for others."""
        whole: list[tuple[str, int, int]] = []
        split: list[tuple[str, int, int]] = []
        pieces_of = self._pieces
        for token in (_ASCII_TOKEN if text.isascii() else _TOKEN).finditer(text):
            if pieces := pieces_of(token[0]):
                at = token.start()
                whole += [(word, at + start, at + end) for word, start, end in pieces[0]]
                split += [(word, at + start, at + end) for word, start, end in pieces[1]]
            elif whole and whole[-1][0]:
                whole.append(("", 0, 0))
                split.append(("", 0, 0))
        yield whole
        if split != whole:
            yield split

    def _marks(self, reading: list[tuple[str, int, int]]) -> Iterator[Mark]:
        found = [self._stems.get(word, "") for word, _, _ in reading]
        for term, (*leading, last), is_prefix in self._spellings:
            for end, stem in enumerate(found):
                if stem == last or (is_prefix and stem.startswith(last)):
                    start = end - len(leading)
                    if start >= 0 and found[start:end] == leading:
                        yield Mark(reading[start][1], reading[end][2], term)


def closest(marks: Sequence[Mark], length: int = _LENGTH - _LEAD) -> Sequence[Mark]:
    """The run of marks within that length that has the most terms, and then is the shortest."""
    best, best_merit, first = marks[:1], (0, 0), 0
    inside: Counter[int] = Counter()
    for last, mark in enumerate(marks):
        inside[mark.term] += 1
        while first < last and (
            mark.end - marks[first].start > length or inside[marks[first].term] > 1
        ):
            inside[marks[first].term] -= 1
            first += 1
        if (merit := (len(+inside), marks[first].start - mark.end)) > best_merit:
            best = marks[first : last + 1]
            best_merit = merit if len(best) > 1 else (1, 0)
    return best


def excerpt(text: str, marks: Sequence[Mark], shown: Sequence[Mark]) -> tuple[str, list[list[int]]]:
    """One line around the marks that are to be `shown`, and the stretches of it that are marked."""
    first, last = (shown[0].start, max(mark.end for mark in shown)) if shown else (0, 0)
    # A character of Chinese says as much as several letters, and is twice as wide.
    length = _LENGTH - min(len(_WIDE.findall(text, first, first + _LENGTH)), _LENGTH // 2)
    start = _start(text, first, max(min(length - (last - first), _LEAD), 0), length)
    end = max(start + length, last)
    if end < len(text):
        end = max(text.rfind(" ", last, end), text.rfind("\n", last, end), end - 20)
        end = max(end, last)
    line, position = "…" if text[:start].strip() else "", start
    stretches: list[list[int]] = []
    for mark in marks:
        if mark.start < start or mark.end > end or mark.end <= position:
            continue
        if stretches and mark.start <= position:
            line += _one_line(text[position : mark.end])
            stretches[-1][1] = len(line)
        else:
            between = _one_line(text[position : mark.start])
            line += between if position > start else between.lstrip()
            stretches.append(
                [len(line), len(line := line + _one_line(text[mark.start : mark.end]))]
            )
        position = mark.end
    line = (line + _one_line(text[position:end])).rstrip()
    return line + "…" * bool(text[end:].strip()), stretches


def _start(text: str, first: int, lead: int, length: int) -> int:
    """At a sentence's start if one is near, else between words."""
    earliest = max(min(first - lead, len(text) - length), 0)
    if not earliest:
        return 0
    if sentence := _SENTENCE_START.search(text, earliest, first):
        return sentence.end()
    return text.find(" ", earliest, first) + 1 or earliest


def _one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)
