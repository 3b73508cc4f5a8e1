"""The course of a conversation, for formats that spread a response over several records."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from minerd.harnesses.entry import Entry
from minerd.harnesses.tree import BranchedEarlier

MISSHAPEN_REASON = "a field is missing or has the wrong type"


def key_of(*parts: object) -> int:
    return xxh3_64_intdigest("\0".join(map(str, parts)).encode())


def between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def stop(call_id: str = "") -> Entry:
    """An interruption, or the rejection of that call. It stands for no request to a model."""
    return Entry("assistant", outcome="aborted", duration=0, settles="aborted", call_id=call_id)


def replies(result: Entry, typed: list[str]) -> list[Entry]:
    """What the human typed into a tool's dialog, which is stored within the tool's result."""
    text = "\n\n".join(filter(None, typed))
    return [Entry("human", text, queued=True, call_id=result.call_id)] if text else []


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
    """Numbers the entries, and gives them their cycles. Holds no conversation text."""

    time: int
    count: int = 0
    cycles: int = 0
    leg: int = 0
    begun: bool = False  # By a prompt, or by a summary with which a fork starts in mid-cycle.
    stopped: bool = False  # Nothing was asked or answered since the last interruption.
    _legs: dict[int, _Leg] = field(default_factory=lambda: {0: _ORIGIN})
    _open_calls: dict[str, tuple[str, int]] = field(default_factory=dict)
    resumed: bool = False

    def tail(self) -> "Flow":
        legs = {self.leg: self._legs[self.leg]}
        return replace(self, _legs=legs, _open_calls=dict(self._open_calls), resumed=True)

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

    def place(self, entry: Entry, line: int) -> None:
        if entry.kind == "prompt" and self.led_by_human:
            entry.kind = "note"  # Such as a subagent's report. The human's request goes on.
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
        if self.resumed:
            raise BranchedEarlier
        self._begin(self._legs[leg]._replace(parent=leg, prompted=False))

    def step_back(self, prompts: int) -> None:
        """Take back the last prompts, and all that followed them."""
        if self.resumed:
            raise BranchedEarlier
        leg = self.leg
        while prompts and (parent := self._legs[leg].parent) is not None:
            prompts -= self._legs[leg].prompted
            leg = parent
        self.rewind(leg)

    def _begin(self, leg: _Leg) -> None:
        self.leg += 1
        self._legs[self.leg] = leg._replace(first=self.count)

    def abandoned(self) -> list[tuple[int, int]]:
        """The first and last position of each stretch that is off the path to the last entry."""
        stretches = []
        leg = self.leg
        while (parent := self._legs[leg].parent) is not None and parent in self._legs:
            if parent + 1 < leg:
                stretches.append((self._legs[parent + 1].first, self._legs[leg].first - 1))
            leg = parent
        return stretches[::-1]
