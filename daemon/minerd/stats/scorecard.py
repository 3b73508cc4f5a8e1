"""Compares models, and harnesses, by what came of the human's prompts. It blocks."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence

from minerd.stats import intervals
from minerd.stats.cycle import NANO
from minerd.stats.names import NAMELESS
from minerd.stats.scope import Scope
from minerd.stats.stored import ASSESSED_COLUMNS, StoredPrompt
from minerd_protocol import stats
from minerd_protocol._wording.stats_scorecard import FEWEST_PROMPTS, FEWEST_SESSIONS

_BySession = dict[int, list[StoredPrompt]]


def scorecard(scope: Scope) -> stats.Scorecard:
    models: dict[str, _BySession] = defaultdict(lambda: defaultdict(list))
    harnesses: dict[str, _BySession] = defaultdict(lambda: defaultdict(list))
    columns = ", ".join(("session", "harness", *ASSESSED_COLUMNS["prompts"]))
    for session, harness, *rest in scope.select(columns, "prompts"):
        prompt = StoredPrompt(*rest)
        models[prompt.model or NAMELESS][session].append(prompt)
        harnesses[harness][session].append(prompt)
    return stats.Scorecard(models=_rows(models), harnesses=_rows(harnesses))


def _rows(groups: dict[str, _BySession]) -> list[stats.ScoreRow]:
    rows = [_row(name, list(sessions.values())) for name, sessions in sorted(groups.items())]
    return sorted(rows, key=lambda row: -row.prompts)


def _row(name: str, sessions: list[list[StoredPrompt]]) -> stats.ScoreRow:
    costs = [[p.cost / NANO for p in session if p.cost is not None] for session in sessions]
    known = [cost for session in costs for cost in session]
    return stats.ScoreRow(
        name=name,
        prompts=sum(map(len, sessions)),
        sessions=len(sessions),
        interruptions=_estimate(intervals.share, [[p.stopped for p in s] for s in sessions]),
        rejected_calls=_estimate(intervals.rate, [[p.rejected for p in s] for s in sessions]),
        tool_errors=_estimate(intervals.rate, [[p.errors for p in s] for s in sessions]),
        median_cost=(median := _estimate(intervals.median, costs)),
        mean_cost=statistics.fmean(known) if median else None,
        median_duration_ms=_estimate(intervals.median, [[p.duration for p in s] for s in sessions]),
    )


def _estimate(
    method: Callable[[intervals.Sessions], stats.Score], sessions: Sequence[Sequence[float]]
) -> stats.Score | None:
    sessions = [each for each in sessions if each]
    is_enough = len(sessions) >= FEWEST_SESSIONS and sum(map(len, sessions)) >= FEWEST_PROMPTS
    return method(sessions) if is_enough else None
