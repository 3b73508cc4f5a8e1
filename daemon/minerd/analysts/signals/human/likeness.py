"""Groups wordings that are alike, in time that grows in step with their number.

Each term is a vector of its character n-grams, so that a typo or another ending changes little.
A wording is the sum of its terms, of which the rare ones count more.
"""

import math
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from minerd.analysts.signals.human.terms import LINK, Terms, weight

# Groups join while the mean cosine between their wordings is at least this.
_ALIKE = 0.35
# Only so many groups are compared with each other. Every pass deals them into blocks anew.
_BLOCK = 600
_PASSES = 6


def alike(wordings: Sequence[Terms]) -> list[list[int]]:
    """Each group lists positions in `wordings`."""
    frequency = Counter(term for wording in wordings for term in wording)
    weights = {
        term: math.log(1 + len(wordings) / count) * math.sqrt(weight([term]))
        for term, count in sorted(frequency.items())
    }
    columns = {term: at for at, term in enumerate(weights)}
    by_term = _matrix({columns[t]: weights[t] for t in sorted(each)} for each in wordings)
    grams: dict[str, int] = {}
    by_gram = _matrix({grams.setdefault(g, len(grams)): 1 for g in _grams(t)} for t in weights)
    by_gram = _unit(by_gram)

    groups = [[at] for at in range(len(wordings))]
    for turn in range(_PASSES if len(groups) > _BLOCK else 1):
        pivots = _pivots(frequency, turn)
        groups.sort(
            key=lambda group: sorted([pivots[t] for t in wordings[group[0]] if t in pivots])
        )
        blocks = [groups[start : start + _BLOCK] for start in range(0, len(groups), _BLOCK)]
        groups = [joined for block in blocks for joined in _join(block, by_term, by_gram)]
    return groups


def _grams(term: str) -> list[str]:
    if term.startswith(LINK):
        return [term]
    # A character of these scripts says as much as several letters.
    sizes = (1, 2) if term[0] >= "\u4e00" else (3, 4)
    padded = f" {term} " if sizes[0] > 1 else term
    return [padded[at : at + size] for size in sizes for at in range(len(padded) - size + 1)]


def _pivots(frequency: Mapping[str, int], turn: int) -> dict[str, int]:
    """As with MinHash, wordings that share terms are likely to be sorted side by side."""
    shared = (term for term, count in frequency.items() if count > 1)
    return {term: zlib.crc32(term.encode() * (turn + 1)) for term in shared}


def _join(groups: list[list[int]], by_term: csr_array, by_gram: csr_array) -> Iterable[list[int]]:
    if len(groups) < 2:
        return groups
    # The vectors of all wordings at once would take more memory than all else.
    vectors = _unit(by_term[[at for group in groups for at in group]] @ by_gram)
    sizes = np.array([len(group) for group in groups])
    shares = np.repeat(1 / sizes, sizes), np.arange(sizes.sum()), np.cumsum([0, *sizes])
    means = csr_array(shares) @ vectors
    distances = squareform(np.clip(1 - (means @ means.T).toarray(), 0, 1), checks=False)
    joined: dict[int, list[int]] = {}
    labels = fcluster(linkage(distances, "average"), 1 - _ALIKE, "distance")
    for label, group in zip(labels, groups, strict=True):
        joined.setdefault(label, []).extend(group)
    return joined.values()


def _matrix(rows: Iterable[Mapping[int, float]]) -> csr_array:
    values, columns, starts = array("d"), array("q"), array("q", [0])
    for row in rows:
        values.extend(row.values())
        columns.extend(row)
        starts.append(len(columns))
    return csr_array((values, columns, starts))


def _unit(rows: csr_array) -> csr_array:
    """It scales them in place."""
    lengths = np.sqrt(np.add.reduceat(rows.data**2, rows.indptr[:-1]))
    rows.data *= np.repeat(1 / lengths, np.diff(rows.indptr))
    return rows
