"""One turn of a rollout: which items make one response, and what tells their copies."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from minerd.harnesses.codex.items import HOSTED_TOOLS
from minerd.harnesses.codex.scripts import is_inner
from minerd.harnesses.entry import Entry, TokenUsage
from minerd.harnesses.flow import elapsed
from minerd.harnesses.keys import key_of


@dataclass(slots=True)
class CodexTurn:
    key: int  # Every copy has the same. It is made of the id, or else of the prompts so far.
    id: str = ""  # Older versions have none.
    copied_from: int = 0  # When it really began, if this is a fork's copy.
    prompted: bool = False
    last: Literal["start", "prompt", "answer", "usage", "result", "review", "end"] = "start"
    trigger: str = ""  # What began it, as newer versions say.
    unattended: bool = False  # It can never ask for approval, as under `codex exec`.
    addressed: bool = False  # The message that began it has come.
    dated: bool = False  # Its start has told whether it is a copy.
    metered: bool = False  # Some usage has been counted.
    failed: dict[str, int | None] = field(default_factory=dict)  # Open calls, with exit codes.
    _asked: int = 0
    _generations: int = 0
    _lacks_usage: bool = False
    _seen: Counter[int] = field(default_factory=Counter)

    def copy(self) -> "CodexTurn":
        return replace(self, failed=dict(self.failed), _seen=self._seen.copy())

    @property
    def _generation(self) -> int:
        return key_of(self.key, self._generations)

    @property
    def lacks_usage(self) -> bool:
        return self._lacks_usage

    def silence(self, now: int) -> int:
        """Since the model last got something to answer."""
        return now - self._asked

    def measure(self, entry: Entry) -> None:
        """Versions without turn ids stored a response only once its tools had run, and its usage
        now before it and now after it. There, usage belongs to no call and time is unknown."""
        if entry.kind == "note" and entry.text.startswith("<user_action>"):
            self.last = "review"
        elif entry.settles == "completed" and self.last == "review":
            # The reviewer's answer, copied from its own file.
            entry.kind, entry.settles, self.last = "note", None, "end"
        elif entry.kind == "assistant" and entry.outcome == "ok":
            if self.last != "answer":
                self._generations += 1
                self.last, self._lacks_usage = "answer", True
            entry.generation = self._generation
            entry.duration = elapsed(self._asked, entry.time) if self.id else None
        elif entry.settles == "aborted" and not entry.stops_one_call:
            self.last = "end"
        elif entry.usage:
            if self.id and self._lacks_usage:
                entry.generation = self._generation
                self.last = "usage" if self.last == "answer" else self.last
            self._lacks_usage, self.metered = False, True
        elif entry.kind == "human" or entry.kind == "prompt":
            self.last, self._asked, self.prompted = "prompt", entry.time, True
        elif entry.kind == "result" and self.last != "end" and _goes_to_model(entry):
            self.last, self._asked = "result", entry.time

    def fingerprint(self, entry: Entry) -> int:
        """It leaves out the time, which a fork writes anew."""
        said = entry.call_id if entry.kind == "result" else entry.text + entry.thinking
        calls = (call.id for call in entry.calls[:1])  # The others are within this one.
        kind = "human" if entry.kind == "prompt" else entry.kind  # A subagent's copy is a prompt.
        command = entry.running_as or entry.command
        content = key_of(self.key, kind, _spelt(entry.usage), said, command, *calls)
        self._seen[content] += 1
        return key_of(content, self._seen[content])


def _goes_to_model(result: Entry) -> bool:
    return result.tool not in HOSTED_TOOLS and not is_inner(result)


def _spelt(usage: TokenUsage | None) -> str | None:
    """Statistics store fingerprints, so this wording must outlast any change to the class."""
    if usage is None:
        return None
    return (
        f"Usage(input={usage.input}, output={usage.output}, cache_read={usage.cache_read},"
        f" cache_write={usage.cache_write}, cost={usage.cost})"
    )
