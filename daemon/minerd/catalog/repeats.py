"""Finds the hashes that occur several times among very many, in bounded memory."""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import chain

# Hashes are compared in shares of this many.
_SHARE = 100_000


def repeated(lists: Sequence[Sequence[int]], times: int = 2) -> set[int]:
    """0 stands for no hash."""
    shares = [array("Q") for _ in range(sum(map(len, lists)) // _SHARE + 1)]
    for value in filter(None, chain.from_iterable(lists)):
        shares[value % len(shares)].append(value)
    return {
        value
        for share in shares
        if len(set(share)) < len(share)
        for value, count in Counter(share).items()
        if count >= times
    }
