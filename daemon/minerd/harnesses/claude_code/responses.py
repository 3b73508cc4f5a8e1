"""Tells which records make one response, also behind a relay that gives them all one id."""

from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from minerd.harnesses.branches import BranchedEarlier
from minerd.harnesses.claude_code.copies import is_counter
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import string
from minerd.harnesses.keys import key_of
from minerd.harnesses.records import Record


class _Part(NamedTuple):
    """What one record says of its response."""

    key: int = 0
    time: int = 0
    request: str = ""
    context: int = 0  # The tokens that the model read.
    stop_reason: str = ""


@dataclass(slots=True)
class Responses:
    """Gives out `Entry.generation`."""

    last: _Part = field(default_factory=_Part)
    generation: int = 0
    asked_again: bool = False  # A result or a prompt has come since the last record.
    # The generation of each record that its id alone does not tell, by the key of its uuid.
    told_apart: dict[int, int] = field(default_factory=dict)
    resumed: bool = False

    def for_resuming(self) -> "Responses":
        latest = dict(islice(reversed(self.told_apart.items()), 1))
        return replace(self, told_apart=latest, resumed=True)

    def generation_of(self, entry: Entry, record: Record, link: int) -> int:
        """Raises BranchedEarlier."""
        if link in self.told_apart:
            return self.told_apart[link]
        message, last = record["message"], self.last
        id, request = string(message.get("id")), record.get("requestId")
        place = entry.cycle_start if entry.cycle else record.get("sessionId")
        salt = (request, place) if is_counter(id) else ()
        key = key_of(id or record.get("uuid") or entry.time, *salt)
        if entry.time < last.time and self.told_apart:  # The record is written a second time.
            if self.resumed:
                raise BranchedEarlier
            return key
        usage = entry.usage
        context = usage.input + usage.cache_read + usage.cache_write if usage else 0
        part = _Part(key, entry.time, string(request), context, string(message.get("stop_reason")))
        may_recur = is_counter(id) or self.generation != key
        if key != last.key:
            self.generation = key
        elif self.asked_again and _is_another(last, part, may_recur, bool(entry.calls)):
            self.generation = key_of(key, part.request, context or entry.time, part.stop_reason)
        self.last, self.asked_again = part, False
        if self.generation != key and link:
            self.told_apart[link] = self.generation
        return self.generation


def _is_another(last: _Part, part: _Part, id_may_recur: bool, is_call: bool) -> bool:
    """An input between two records does not settle it: while a response still streams, the results
    of its first calls are stored before its further calls."""
    if last.request and part.request:
        return last.request != part.request
    may_stream = is_call and not last.stop_reason
    if not (last.context and part.context):
        return id_may_recur and not may_stream
    if may_stream and not id_may_recur:  # A gateway's first counts can be estimates.
        return False
    reasons = {last.stop_reason, part.stop_reason} - {""}
    return last.context != part.context or len(reasons) > 1
