"""Finds templates: long text that recurs word for word around different requests.

A window is the fewest whole sentences or lines that are long. The catalog keeps only their hashes.
Those that recur are pinned, and the cut finds them in the text again.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import orjson
from xxhash import xxh3_64_intdigest

from minerd.catalog.listing import Listing
from minerd.catalog.repeats import repeated
from minerd.harnesses.entry import Entry

# Anything shorter may well be typed again and again, which is what minerd is there to find.
LONG = 200
_LONGEST_PROMPT = 200_000
_LONGEST_REQUEST = 80
_LEAST_PROMPTS = 3
# Within one session, people send a prompt again with a few words changed.
_LEAST_IN_ONE_SESSION = 5
# A template's slots mostly take a number, an id, a path or an address. Such words compare as equal.
_SLOT = re.compile(r"(?<!\S)[^\s\d/]*+[\d/]\S*+")
_PIECE_END = re.compile(r"[\n\r。！？]|[.!?:](?=\s)")


class Window(NamedTuple):
    start: int
    end: int
    hash: int


def windows(text: str) -> Iterator[Window]:
    """Each piece starts one window and ends one, so together they cover a template to its edges."""
    if not LONG <= len(text) <= _LONGEST_PROMPT or not (pieces := _pieces(text)):
        return
    words = _SLOT.sub("#", "\n".join([piece[0] for piece in pieces])).split("\n")
    lengths = list(map(len, words))
    backwards = ((len(words) - end, len(words) - first) for first, end in _runs(lengths[::-1]))
    for first, end in sorted({*_runs(lengths), *backwards}):
        yield Window(pieces[first][1], pieces[end - 1][2], _hash(" ".join(words[first:end])))


def _pieces(text: str) -> list[tuple[str, int, int]]:
    """The words of each sentence or line, with its start and its end."""
    cuts = [0, *(found.end() for found in _PIECE_END.finditer(text)), len(text)]
    pieces = ((" ".join(text[start:end].split()), start, end) for start, end in pairwise(cuts))
    return [piece for piece in pieces if piece[0]]


def without_requests(text: str, start: int, end: int) -> tuple[int, int]:
    """Narrows a stretch of windows. At its edge, a short piece with a slot is the request."""
    fixed = [
        (start + first, start + last)
        for words, first, last in _pieces(text[start:end])
        if len(words) > _LONGEST_REQUEST or not _SLOT.search(words.lstrip("0123456789.) "))
    ]
    return (fixed[0][0], fixed[-1][1]) if fixed else (start, start)


def _runs(lengths: Sequence[int]) -> Iterator[tuple[int, int]]:
    end = total = 0
    for first, length in enumerate(lengths):
        while total < LONG and end < len(lengths):
            total, end = total + lengths[end], end + 1
        if total < LONG:
            return
        yield first, end
        total -= length


def _hash(text: str) -> int:
    """It is short enough for any JSON reader to keep whole."""
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 11


def pack_prompt(prompt: Entry) -> bytes:
    """Its position, the hash of its text, the number of its windows, and their hashes."""
    if not (hashes := {window.hash for window in windows(prompt.text)}):
        return b""
    whole = _hash(" ".join(prompt.text.split()))
    return array("Q", [prompt.index, whole, len(hashes), *sorted(hashes)]).tobytes()


def _prompts(session: Listing) -> Iterator[tuple[int, int, Sequence[int]]]:
    packed, at = memoryview(session.long_prompts).cast("Q"), 0
    while at < len(packed):
        index, whole, count = packed[at : at + 3]
        at += 3 + count
        yield index, whole, packed[at - count : at]


def find_templates(sessions: Sequence[Listing]) -> list[list[int]]:
    """For each session, the hashes of those of its windows that belong to a template."""
    # The same prompt twice is one request, and so is a prompt that was taken back and edited.
    distinct: dict[int, tuple[int, Sequence[int]]] = {}
    for number, session in enumerate(sessions):
        abandoned = orjson.loads(session.abandoned) if session.long_prompts else ()
        for index, whole, hashes in _prompts(session):
            if not any(first <= index <= last for first, last in abandoned):
                distinct.setdefault(whole, (number, hashes))
    recurring = repeated([hashes for _, hashes in distinct.values()], _LEAST_PROMPTS)
    uses = defaultdict(list)
    for number, hashes in distinct.values():
        for window in recurring.intersection(hashes):
            uses[window].append(number)
    found = {
        window
        for window, numbers in uses.items()
        if numbers[0] != numbers[-1] or len(numbers) >= _LEAST_IN_ONE_SESSION
    }
    return [
        sorted(found.intersection(h for _, _, hashes in _prompts(session) for h in hashes))
        for session in sessions
    ]
