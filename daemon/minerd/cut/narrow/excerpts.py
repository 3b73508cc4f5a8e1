"""Shortens passages, and keeps their spans true."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from minerd.cut import phrases
from minerd.cut.passage import Passage, Span
from minerd.cut.spans import Stretch, without
from minerd.cut.text import size
from minerd_protocol._wording.formats import format_size

# A mark takes as many tokens as this many characters would.
_LEAST_SAVED = 50
_PASTE_START, _PASTE_END = 120, 60
_BLANK = re.compile(r"(?<=\S)\s")
_SENTENCE_END = re.compile(r"(?<=[.!?:])\s|(?<=\S)\n")
_SENTENCE_START = re.compile(r"(?<=\S)(?: [.!?]|\n)")  # It is looked for in reversed text.


def made_whole(passages: Iterable[Passage]) -> Iterator[Passage]:
    """Joins the parts of each entry that was too large for one task."""
    parts: list[Passage] = []
    for passage in chain(passages, [None]):
        if parts and not (passage and passage.continued):
            yield parts[0] if len(parts) == 1 else _joined(parts)
            parts = []
        parts += [passage] if passage else []


def _joined(parts: Sequence[Passage]) -> Passage:
    spans: list[Stretch] = []
    pasted: list[Stretch] = []
    offset = 0
    for part in parts:
        for whole, own in ((spans, _spans(part)), (pasted, part.pasted or ())):
            for start, end in own:
                goes_on = whole and whole[-1][1] == start + offset
                whole.append((whole.pop()[0] if goes_on else start + offset, end + offset))
        offset += len(part.text)
    text = "".join(part.text for part in parts)
    return replace(parts[0], text=text, spans=spans, pasted=pasted or None)


def _spans(passage: Passage) -> Sequence[Span]:
    return [(0, len(passage.text))] if passage.spans is None else passage.spans


def ends_of(passage: Passage, head: int, tail: int) -> Passage:
    """Its first and last so many characters, on one line."""
    gap = _gap(passage.text, 0, len(passage.text), head, tail)
    ends = _replaced(passage, [(gap, _mark(passage.text, gap))] if gap else [])
    ends.text = ends.text.replace("\n", " ")
    return ends


def with_short_pastes(prompt: Passage, seen: set[str]) -> Passage:
    """A paste that is in `seen` is left out whole. The others are added to it."""
    gaps = []
    for start, end in prompt.pasted or ():
        paste = prompt.text[start:end]
        if paste in seen and len(paste) > _LEAST_SAVED:
            gaps.append(((start, end), phrases.PASTED_AGAIN))
        elif gap := _gap(prompt.text, start, end, _PASTE_START, _PASTE_END):
            gaps.append((gap, _mark(prompt.text, gap)))
        seen.add(paste)
    return _replaced(prompt, gaps)


def with_mark_before(passage: Passage, mark: str) -> Passage:
    return _replaced(passage, [((0, 0), f"{mark}\n")])


def _gap(text: str, start: int, end: int, head: int, tail: int) -> Stretch | None:
    """It begins and ends between sentences, or else between words, where there are any."""
    first, last = start + head, end - tail
    if last - first < _LEAST_SAVED:
        return None
    if head:
        first = start + _break_near(text[start:first], _SENTENCE_END, _BLANK)
    if tail:
        last = end - _break_near(text[last:end][::-1], _SENTENCE_START, _BLANK)
    return first, last


def _break_near(text: str, *breaks: re.Pattern[str]) -> int:
    """The last break in the text's second half, of the first kind that it has."""
    for pattern in breaks:
        if found := [each.start() for each in pattern.finditer(text, len(text) // 2)]:
            return found[-1]
    return len(text)


def _mark(text: str, gap: Stretch) -> str:
    mark = phrases.BRIEFLY_LEFT_OUT.format(format_size(size(text[gap[0] : gap[1]])))
    return f"{' ' * (gap[0] > 0)}{mark}{' ' * (gap[1] < len(text))}"


def _replaced(passage: Passage, gaps: Sequence[tuple[Stretch, str]]) -> Passage:
    """A copy in which each mark stands for its gap. They are in order."""
    pieces: list[str] = []
    position = 0
    for (start, end), mark in gaps:
        pieces += passage.text[position:start], mark
        position = end

    def moved(spans: Sequence[Span]) -> list[Stretch]:
        found, shift, passed = [], 0, 0
        for start, end in without(spans, [gap for gap, _ in gaps]):
            while passed < len(gaps) and gaps[passed][0][1] <= start:
                (first, last), mark = gaps[passed]
                shift, passed = shift + len(mark) - (last - first), passed + 1
            found.append((start + shift, end + shift))
        return found

    if not gaps:
        return replace(passage)
    text = "".join([*pieces, passage.text[position:]])
    spans, pasted = moved(_spans(passage)), moved(passage.pasted or ())
    return replace(passage, text=text, spans=spans, pasted=pasted or None)
