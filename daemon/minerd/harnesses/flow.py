"""The course of a conversation, for formats that spread a response over several records."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from minerd.harnesses.branches import Branches
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import MISSHAPEN, MISSHAPEN_REASON
from minerd.harnesses.records import Parsed, Record


def between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def stop(result: Entry | None = None) -> Entry:
    """An interruption, or the rejection of that result's call. It stands for no model request."""
    entry = Entry("assistant", outcome="aborted", duration=0, settles="aborted")
    entry.stops_one_call = bool(result and result.call_id)
    return entry


def replies(result: Entry, typed: list[str]) -> list[Entry]:
    """What the human typed into a tool's dialog, which is stored within the tool's result."""
    text = "\n\n".join(filter(None, typed))
    return [Entry("human", text, queued=True, in_dialog=bool(result.call_id))] if text else []


def elapsed(start: int, end: int) -> int | None:
    """Records that were written again, all at once, tell nothing of how long they took."""
    return end - start if 0 < start < end else None


class _Leg(NamedTuple):
    """Entries that a rewind keeps or abandons together."""

    first: int
    parent: int | None
    cycle: int
    cycle_start: int
    by_human: bool
    prompted: bool = True  # False for what goes on after a rewind.


_ORIGIN = _Leg(0, None, 0, 0, by_human=False, prompted=False)


@dataclass(slots=True)
class Flow:
    """Numbers the entries, and gives them their cycles. It holds no conversation text."""

    time: int
    count: int = 0
    cycles: int = 0
    leg: int = 0
    begun: bool = False  # A prompt has come, or a summary with which a fork starts in mid-cycle.
    stopped: bool = False  # Nothing was asked or answered since the last interruption.
    _legs: dict[int, _Leg] = field(default_factory=lambda: {0: _ORIGIN})
    _open_calls: dict[str, tuple[str, int]] = field(default_factory=dict)
    branches: Branches = field(default_factory=Branches)

    def for_resuming(self) -> "Flow":
        legs = {self.leg: self._legs[self.leg]}
        calls = dict(self._open_calls)
        return replace(self, _legs=legs, _open_calls=calls, branches=Branches(resumed=True))

    @property
    def cycle_start(self) -> int:
        return self._legs[self.leg].cycle_start

    @property
    def led_by_human(self) -> bool:
        return self._legs[self.leg].by_human

    @property
    def awaits_result(self) -> bool:
        return bool(self._open_calls)

    def tool_of(self, call_id: str) -> str:
        return self._open_calls.get(call_id, ("", 0))[0]

    def follow(
        self, records: Iterable[tuple[int, Parsed]], read: Callable[[Record], list[Entry]]
    ) -> Iterator[Entry]:
        """Places what `read` makes of each record. One that it cannot read costs only itself."""
        for line, record in records:
            try:
                made = [Entry("damaged", record)] if isinstance(record, str) else read(record)
            except MISSHAPEN:
                made = [Entry("damaged", MISSHAPEN_REASON)]
            for entry in made or [Entry("bookkeeping")]:
                self.time = entry.time or self.time
                self.place(entry, line)
                yield entry

    def place(self, entry: Entry, line: int) -> None:
        if entry.kind == "prompt" and self.led_by_human:
            entry.kind = "note"  # The human's request goes on, as after a subagent's report.
        if entry.kind == "human" or entry.kind == "prompt":
            self.stopped = False
            entry.queued, self.begun = entry.queued and self.begun, True
            if not entry.queued:
                self.cycles += 1
                self._open_calls = {}
                self._begin(_Leg(0, self.leg, self.cycles, self.time, entry.kind == "human"))
        elif entry.kind == "assistant":
            if entry.outcome == "aborted" and self.stopped:
                entry.kind = "bookkeeping"  # One key press is recorded for each call, then again.
            self.stopped = entry.outcome == "aborted"
            for call in entry.calls:
                self._open_calls[call.id] = call.name, self.time
        elif entry.kind == "result":
            entry.tool, called = self._open_calls.pop(entry.call_id, (None, 0))
            if entry.duration is None:
                entry.duration = elapsed(called, self.time)
        elif entry.kind == "summary":
            self.begun = True
        self.place_in(self.leg, entry, line)

    def place_in(self, leg: int, entry: Entry, line: int) -> None:
        within = self._legs[leg]
        entry.cycle = within.cycle
        entry.cycle_start = within.cycle_start if within.cycle else self.time
        entry.index, entry.line, entry.time = self.count, line, self.time
        self.count += 1

    def mark(self) -> None:
        """A point within the cycle that `step_back` can return to."""
        self._begin(self._legs[self.leg]._replace(parent=self.leg, prompted=True))

    def rewind(self, leg: int) -> None:
        """Go on from the end of that leg."""
        self.branches.look_back()
        if leg < self.leg:
            self.branches.jump(self.leg + 1, leg)
        self._begin(self._legs[leg]._replace(parent=leg, prompted=False))

    def step_back(self, prompts: int) -> None:
        """Take back the last prompts, and all that followed them."""
        self.branches.look_back()
        leg = self.leg
        while prompts and (parent := self._legs[leg].parent) is not None:
            prompts -= self._legs[leg].prompted
            leg = parent
        self.rewind(leg)

    def _begin(self, leg: _Leg) -> None:
        self.leg += 1
        self._legs[self.leg] = leg._replace(first=self.count)

    def abandoned(self) -> list[tuple[int, int]]:
        return [
            (self._legs[first].first, self._legs[last + 1].first - 1)
            for first, last in self.branches.abandoned(self.leg)
        ]
