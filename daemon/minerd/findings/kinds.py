"""Each quote has a kind of its own. A finding's kind must never claim more than its quotes do."""

from collections import Counter
from collections.abc import Iterable, Sequence

CORRECTION, REQUEST, STANDING_ORDER = "correction", "request", "standing-order"
CHORE, REPEATED_INSTRUCTION = "chore", "repeated-instruction"
# A mistake that the harness caught and the agent mended by itself. It is background, not advice.
SELF_CORRECTED = "self-corrected"
# What an analyst marks the human's words as.
MARKS = (CORRECTION, STANDING_ORDER, REQUEST)
OF_THE_HUMANS_WORDS = frozenset({*MARKS, CHORE, REPEATED_INSTRUCTION})
# Such words are meant to last, so saying them once is enough for a rule.
LASTING = frozenset({STANDING_ORDER, REPEATED_INSTRUCTION, "preference"})


def of_finding(stated: str, quoted: Sequence[str]) -> str:
    """The stated kind stands unless it is a mark. So a correction has nothing but corrections."""
    if not quoted or stated not in ("", *MARKS):
        return stated
    others = Counter(kind for kind in quoted if kind != CORRECTION)
    if not others:
        # An order is often given as a correction, and is meant to last all the same.
        return stated if stated == STANDING_ORDER else CORRECTION
    commonest = others.most_common(1)[0][0]
    return REPEATED_INSTRUCTION if commonest in MARKS and len(quoted) > 1 else commonest


def count_occurrences(quoted: Iterable[tuple[object, str]]) -> dict[str, int]:
    """Given each quote's occurrence and kind. An occurrence that has several kinds counts once:
    as a correction if it is one, and else as its first quote."""
    kinds: dict[object, str] = {}
    for occurrence, kind in quoted:
        if kind == CORRECTION or occurrence not in kinds:
            kinds[occurrence] = kind
    counts = Counter(kinds.values()).most_common()
    return dict(sorted(counts, key=lambda each: each[0] != CORRECTION))
