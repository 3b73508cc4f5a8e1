"""Counts each response's tokens once, though Codex states them several times.

A running total is restated whenever a rate limit changes. Several processes can write theirs to one
file, a total can arrive late, and a fork or a resume can start it afresh.
"""

from dataclasses import dataclass, field, replace
from operator import le
from typing import NamedTuple

from minerd.harnesses.entry import TokenUsage
from minerd.harnesses.fields import count, string
from minerd.harnesses.records import Record

_NAMES = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
_Counts = tuple[int, ...]
_ZERO = (0,) * len(_NAMES)
_REMEMBERED = 512


class _Step(NamedTuple):
    before: _Counts
    after: _Counts


@dataclass(slots=True)
class TokenMeter:
    total: _Counts = ()  # As last stated.
    _latest: dict[str, _Step] = field(default_factory=dict)  # For each rate limit.
    _counted: dict[object, None] = field(default_factory=dict)  # Steps and ids, the oldest first.
    _recorded: tuple[_Counts, ...] = ()  # The running total has yet to include these responses.

    def copy(self) -> "TokenMeter":
        return replace(self, _latest=dict(self._latest), _counted=dict(self._counted))

    def response(self, record: Record) -> TokenUsage | None:
        counts, id = _counts(record["usage"]), string(record.get("response_id"))
        # A gateway may give all responses one id, so the thread's total is part of the name.
        total = record.get("thread_token_usage")
        if id and total and not self._is_new((id, counts, _counts(total))):
            return None
        self._recorded = (*self._recorded[-7:], counts)
        return _usage(counts)

    def running_total(self, event: Record, *, owed: bool, first_in_turn: bool) -> TokenUsage | None:
        """`owed` says that a response has come whose usage is not yet known."""
        if not (info := event.get("info")):
            return None
        last, total = info.get("last_token_usage"), info.get("total_token_usage")
        spent = _counts(last) if last else None
        if total:
            limit = string((event.get("rate_limits") or {}).get("limit_id"))
            spent = self._advance(limit, _counts(total), spent, owed, owed and first_in_turn)
        if spent in self._recorded:
            position = self._recorded.index(spent)
            self._recorded = self._recorded[:position] + self._recorded[position + 1 :]
            return None
        return _usage(spent) if spent else None

    def _advance(
        self, limit: str, total: _Counts, last: _Counts | None, owed: bool, may_restart: bool
    ) -> _Counts | None:
        stated, self.total = self.total, total
        latest = self._latest.get(limit)
        if latest and total == latest.after:
            return None
        if total == stated:
            self._latest[limit] = _Step(total, total)
            return None
        step = _Step(_less(total, last) if last else self._start_of(total, latest), total)
        if may_restart and step.before == _ZERO and latest and total < latest.after:
            self._counted.clear()
        if not self._is_new(step if last else total):
            return None
        # A total within the step that was just counted can be an earlier account of that step.
        within = latest and latest.before < total < latest.after and not owed
        if latest and within and (step.before == latest.before if last else any(latest.before)):
            return None
        self._latest[limit] = step
        return last or _less(total, step.before)

    def _start_of(self, total: _Counts, latest: _Step | None) -> _Counts:
        """Where a total stood before, if the event does not say what was added."""
        steps = [latest] if latest else self._latest.values()
        reached = (each for step in steps for each in step if all(map(le, each, total)))
        return max(reached, default=_ZERO)

    def _is_new(self, name: object) -> bool:
        if name in self._counted:
            return False
        self._counted[name] = None
        if len(self._counted) > _REMEMBERED:
            del self._counted[next(iter(self._counted))]
        return True


def _counts(usage: Record) -> _Counts:
    return tuple([count(usage.get(name)) for name in _NAMES])


def _less(counts: _Counts, part: _Counts) -> _Counts:
    return tuple([max(0, whole - some) for whole, some in zip(counts, part, strict=True)])


def _usage(counts: _Counts) -> TokenUsage | None:
    """Codex's input includes what the cache held or took, and its output includes reasoning."""
    if not any(counts):
        return None
    input, output, read, written = counts
    return TokenUsage(max(0, input - read - written), output, read, written, None)
