"""Counts each call's tokens once. Damage raises one of MISSHAPEN.

Newer versions write a record for each call. Older ones give an answer's output, and the rest only
in a total at their exit, which goes on through resumes and forks.
"""

from dataclasses import dataclass, field

from minerd.harnesses.entry import Entry, TokenUsage
from minerd.harnesses.fields import count, string
from minerd.harnesses.records import Record

_Counts = tuple[int, ...]
_NONE = (0, 0, 0, 0)


def usage_of(stated: Record) -> TokenUsage:
    """Its input includes the cache. Its `cost` counts premium requests, and is no price."""
    sent, output, read, written = (
        count(stated.get(f"{name}Tokens"))
        for name in ("input", "output", "cacheRead", "cacheWrite")
    )
    return TokenUsage(max(0, sent - read - written), output, read, written, None)


@dataclass(slots=True)
class Tokens:
    provider: str = "github-copilot/"
    has_records: bool = False
    counted: dict[str, _Counts] = field(default_factory=dict)  # This and the next are by model.
    calls: dict[str, int] = field(default_factory=dict)  # Those since the last total.

    def copy(self) -> "Tokens":
        return Tokens(self.provider, self.has_records, dict(self.counted), dict(self.calls))

    def model(self, name: object) -> str | None:
        return f"{self.provider}{name}" if string(name) else None

    def of_call(self, stated: Record) -> Entry:
        self.has_records = True
        self.provider = "" if stated.get("isByok") else "github-copilot/"
        entry = Entry("bookkeeping", model=self.model(stated.get("model")), usage=usage_of(stated))
        entry.duration = count(stated.get("duration")) or None
        entry.thinking_level = string(stated.get("reasoningEffort"))
        return entry

    def add(self, model: str, usage: TokenUsage) -> TokenUsage:
        """For what a total will have too."""
        self.calls[model] = self.calls.get(model, 0) + 1
        before = self.counted.get(model, _NONE)
        self.counted[model] = tuple(map(sum, zip(before, usage[:4], strict=True)))
        return usage

    def beyond(self, totals: Record) -> list[Entry]:
        """It is spread over the calls, since one long call would be priced at a dearer tier."""
        entries = []
        for model, metrics in () if self.has_records else totals.items():
            total, before = usage_of(metrics["usage"])[:4], self.counted.get(model, _NONE)
            new = [max(0, now - then) for now, then in zip(total, before, strict=True)]
            self.counted[model], calls = tuple(map(max, total, before)), self.calls.pop(model, 1)
            for number in range(calls if any(new) else 0):
                input, output, read, written = ((each + number) // calls for each in new)
                share = TokenUsage(input, output, read, written, None)
                entries.append(Entry("bookkeeping", model=self.model(model), usage=share))
        return entries
