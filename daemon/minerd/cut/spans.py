"""Arithmetic on stretches of a text."""

from collections.abc import Iterable, Sequence

# The start and the end, in characters.
Stretch = tuple[int, int]


def joined(stretches: Iterable[Stretch], text: str) -> list[Stretch]:
    """In order. Those that overlap, or have only blanks between them, become one."""
    found: list[Stretch] = []
    for start, end in sorted(stretches):
        if found and not text[found[-1][1] : start].strip():
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


def without(stretches: Iterable[Sequence[int]], holes: Iterable[Sequence[int]]) -> list[Stretch]:
    """Both are in order of their starts."""
    left: list[Stretch] = []
    remaining = iter(holes)
    hole = next(remaining, None)
    for start, end in stretches:
        while hole and hole[0] < end:
            if hole[0] > start:
                left.append((start, hole[0]))
            start = max(start, hole[1])
            if hole[1] > end:
                break
            hole = next(remaining, None)
        if start < end:
            left.append((start, end))
    return left
