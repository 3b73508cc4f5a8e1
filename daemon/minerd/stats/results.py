"""What the tally makes of a tool's result: why it failed, and whether it was read before."""

import re
from dataclasses import dataclass, field
from typing import Literal

from xxhash import xxh3_64_intdigest

from minerd.harnesses.entry import Entry, ToolCall
from minerd.stats.cycle import COMMAND_FAILED, CUT_SHORT, FAULTY, REJECTED, ToolUse

Purpose = Literal["read", "shell", "other"]
MadeCall = tuple[int, ToolUse, Purpose]  # The first is its key.

# Codex has no tool for reading.
_PRINTS_FILE = re.compile(r"(?:cat|nl|head|tail|sed -n) ")
# A shorter result may be a notice, such as that the file has not changed.
_SHORTEST_READ = 500
_READS_KEPT = 500


def purpose_of(call: ToolCall) -> Purpose:
    if call.action == "shell":
        return "read" if _PRINTS_FILE.match(call.target) else "shell"
    return "read" if call.action == "read" else "other"


def failure_of(result: Entry, purpose: Purpose) -> int:
    if result.outcome != "error":
        return REJECTED if result.rejected else CUT_SHORT
    # Not every version records the exit code.
    return COMMAND_FAILED if purpose == "shell" or result.exit_code else FAULTY


@dataclass(slots=True)
class Reads:
    """The latest texts that a session has read, as hashes."""

    _times: dict[int, int] = field(default_factory=dict)

    def seen_before(self, result: Entry, time: int) -> int:
        """When this text was last read, or 0."""
        if len(result.text) < _SHORTEST_READ:
            return 0
        key = xxh3_64_intdigest(result.text.encode("utf-8", "replace"))
        earlier, self._times[key] = self._times.pop(key, 0), time
        if len(self._times) > _READS_KEPT:
            del self._times[next(iter(self._times))]
        return earlier if earlier < time else 0  # Otherwise the record is there a second time.
