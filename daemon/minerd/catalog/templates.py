"""Finds templates: long text that recurs word for word around different requests.

A window is the fewest whole sentences or lines that are long. Where slots stand closer together
than that, no window recurs, but many phrases of a few words do. The catalog keeps only the hashes
of both. Those that recur are pinned, and the cut finds them in the text again.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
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
_WORD = re.compile(r"\S+")
_PHRASE_WORDS = 4
_WORDS_IN_PHRASES = 600
_LEAST_PHRASES = 15
_PROMPTS_COMPARED = 8
_BITS_DROPPED = 11  # So that any JSON reader keeps a hash whole.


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


def phrases_among(text: str, hashes: Collection[int]) -> list[tuple[int, int]]:
    """The start and the end of each phrase that has one of the hashes."""
    firsts = [first for first, hash in enumerate(_phrase_hashes(text)) if hash in hashes]
    words = list(islice(_WORD.finditer(text), firsts[-1] + _PHRASE_WORDS)) if firsts else []
    return [(words[first].start(), words[first + _PHRASE_WORDS - 1].end()) for first in firsts]


def _phrase_hashes(text: str) -> list[int]:
    words = text.split(maxsplit=_WORDS_IN_PHRASES)[:_WORDS_IN_PHRASES]
    # This also keeps most secrets out of a hash that is short enough to guess at.
    encoded = _SLOT.sub("#", " ".join(words)).encode(errors="replace").split(b" ")
    shifted = (encoded[first:] for first in range(_PHRASE_WORDS))
    phrases = map(b" ".join, zip(*shifted, strict=False))
    return [hash >> _BITS_DROPPED for hash in map(xxh3_64_intdigest, phrases)]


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
    return xxh3_64_intdigest(text.encode(errors="replace")) >> _BITS_DROPPED


def pack_prompt(prompt: Entry) -> bytes:
    """Its position, the hash of its text, the numbers of its windows and phrases, their hashes."""
    if not (long := {window.hash for window in windows(prompt.text)}):
        return b""
    whole, short = _hash(" ".join(prompt.text.split())), set(_phrase_hashes(prompt.text))
    head = prompt.index, whole, len(long), len(short)
    return array("Q", [*head, *sorted(long), *sorted(short)]).tobytes()


class _Prompt(NamedTuple):
    session: int
    position: int
    whole: int
    windows: Sequence[int]
    phrases: Sequence[int]


def _prompts(number: int, session: Listing) -> Iterator[_Prompt]:
    packed, at = memoryview(session.long_prompts).cast("Q"), 0
    while at < len(packed):
        index, whole, long, short = packed[at : at + 4]
        middle = at + 4 + long
        at = middle + short
        yield _Prompt(number, index, whole, packed[middle - long : middle], packed[middle:at])


def find_templates(sessions: Sequence[Listing]) -> list[list[int]]:
    """For each session, the hashes of those of its windows and phrases that are a template's."""
    # The same prompt twice is one request, and so is a prompt that was taken back and edited.
    distinct: dict[int, _Prompt] = {}
    for number, session in enumerate(sessions):
        abandoned = orjson.loads(session.abandoned) if session.long_prompts else ()
        for prompt in _prompts(number, session):
            if not any(first <= prompt.position <= last for first, last in abandoned):
                distinct.setdefault(prompt.whole, prompt)
    prompts = list(distinct.values())
    found = set(_users(prompts, [prompt.windows for prompt in prompts]))
    # Short phrases recur by chance too, so they count only in the prompts that share many.
    shared = _shared_phrases(prompts)
    pinned: list[set[int]] = [set() for _ in sessions]
    for number, session in enumerate(sessions):
        for prompt in _prompts(number, session):
            own = found.intersection(prompt.windows)
            pinned[number] |= own
            if 2 * len(own) < len(prompt.windows):
                pinned[number].update(shared.get(prompt.whole, ()))
    return [sorted(hashes) for hashes in pinned]


def _users(prompts: list[_Prompt], hashes: list[Sequence[int]]) -> dict[int, tuple[int, ...]]:
    """For each hash that recurs often enough, the positions of the first prompts that have it."""
    recurring = repeated(hashes, _LEAST_PROMPTS)
    users: dict[int, list[int]] = defaultdict(list)
    for position, own in enumerate(hashes):
        for hash in recurring.intersection(own):
            if len(users[hash]) < _PROMPTS_COMPARED:
                users[hash].append(position)
    return {
        hash: tuple(positions)
        for hash, positions in users.items()
        if prompts[positions[0]].session != prompts[positions[-1]].session
        or len(positions) >= _LEAST_IN_ONE_SESSION
    }


def _shared_phrases(prompts: list[_Prompt]) -> dict[int, Sequence[int]]:
    """By a prompt's hash, the phrases that it shares with the prompts that are most like it."""
    users = _users(prompts, [prompt.phrases for prompt in prompts])
    shared: dict[int, Sequence[int]] = {}

    @lru_cache(256)  # The prompts of one template are most like the same few.
    def common_to(positions: frozenset[int]) -> set[int]:
        first, *rest = (prompts[at].phrases for at in positions)
        return set(first).intersection(*rest)

    for position, prompt in enumerate(prompts):
        own = [hash for hash in prompt.phrases if hash in users]
        if len(own) < _LEAST_PHRASES:
            continue
        # The phrases of one template have the same users, who so are counted only once.
        others: Counter[int] = Counter()
        for same, times in Counter(map(users.__getitem__, own)).items():
            for other in same:
                others[other] += times
        del others[position]
        alike = [other for other, count in others.most_common() if count >= _LEAST_PHRASES]
        if len(alike) < _LEAST_PROMPTS - 1:
            continue
        common = common_to(frozenset(alike[:_PROMPTS_COMPARED])).intersection(own)
        if len(common) >= _LEAST_PHRASES:
            shared[prompt.whole] = array("Q", common)
    return shared
