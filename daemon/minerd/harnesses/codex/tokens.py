"""Counts each response's tokens once, though Codex states them several times."""

from dataclasses import dataclass
from itertools import zip_longest

from minerd.harnesses.entry import TokenUsage
from minerd.harnesses.fields import count
from minerd.harnesses.records import Record

_NAMES = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
_Counts = tuple[int, ...]


@dataclass(slots=True)
class TokenMeter:
    total: _Counts = ()
    recorded: _Counts = ()  # The running total has yet to include this response's counts.

    def response(self, usage: Record) -> TokenUsage | None:
        self.recorded = _counts(usage)
        return _usage(self.recorded)

    def running_total(self, info: Record | None) -> TokenUsage | None:
        """The total is repeated whenever a rate limit changes, and a fork can start it afresh."""
        if not info:
            return None
        before, last = self.total, info.get("last_token_usage")
        if info.get("total_token_usage"):
            self.total = _counts(info["total_token_usage"])
            if self.total == before:
                return None
        pairs = zip_longest(self.total, before if self.total > before else (), fillvalue=0)
        spent = _counts(last) if last else tuple(max(0, now - then) for now, then in pairs)
        recorded, self.recorded = self.recorded, ()
        return None if spent == recorded else _usage(spent)


def _counts(usage: Record) -> _Counts:
    return tuple(count(usage.get(name)) for name in _NAMES)


def _usage(counts: _Counts) -> TokenUsage | None:
    """Codex's input includes what the cache held or took, and its output includes reasoning."""
    if not any(counts):
        return None
    input, output, read, written = counts
    return TokenUsage(max(0, input - read - written), output, read, written, None)
