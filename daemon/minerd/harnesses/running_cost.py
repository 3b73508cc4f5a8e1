"""The cost that a harness states for a whole session, instead of for each call."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from minerd.harnesses.entry import Entry


class ModelTotal(NamedTuple):
    model: str  # It is empty if the total is not split by model.
    tokens: int  # Of all kinds. It is 0 if they are not stated.
    cost: float


@dataclass(slots=True)
class RunningCost(Entry):
    """Bookkeeping that says what was spent so far, by subagents and in unrecorded calls too."""

    # When the count began. A resume or a fork goes on from the totals, and keeps this time.
    since: int = 0
    totals: Sequence[ModelTotal] = ()
