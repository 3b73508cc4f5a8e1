"""Turns a session's entries into cycles. Nothing of their text gets past this module."""

import os
from dataclasses import dataclass, field, replace
from functools import lru_cache

from xxhash import xxh3_64_intdigest

from minerd.harnesses.entry import Entry, Header, Usage
from minerd.harnesses.moments import Moments
from minerd.harnesses.provider_errors import classify
from minerd.harnesses.tree import BranchedEarlier
from minerd.stats import cycle as facts
from minerd.stats.cycle import NANO, UNKNOWN, Cycle, Origin, Request, ToolUse, note, opaque
from minerd.stats.names import NAMELESS, model_name, plain_name

_NO_USAGE = Usage(0, 0, 0, 0, None)
_OUTCOMES = {"aborted": facts.ABORTED, "error": facts.FAILED}
_WORK = frozenset(("human", "prompt", "assistant", "result"))
_real_folder = lru_cache(64)(os.path.realpath)


@dataclass(slots=True)
class Sighting:
    """A cycle as one file or report shows it."""

    # Two sightings that share a name are of one cycle. One name comes from the prompt's content and
    # finds copies; one from where it stands, and outlasts an edit of the file.
    names: list[int]
    unfiled: int  # What a live report would have called it, had the session no file.
    cycle: Cycle
    position: int = 0
    tool_aborted: bool = False
    calls: dict[str, tuple[int, ToolUse]] = field(default_factory=dict)  # By the harness's id.

    def tail(self) -> "Sighting":
        answered = {key for key, use in self.cycle.tools.items() if use.outcome != facts.PENDING}
        calls = {id: call for id, call in self.calls.items() if call[0] not in answered}
        cycle = replace(self.cycle, requests={}, tools={}, skills=set())
        return replace(self, cycle=cycle, calls=calls)


class Tally:
    def __init__(self, path: str, header: Header) -> None:
        self.sightings: dict[int, Sighting] = {}
        folder, name = os.path.split(path)
        # Ids are not unique, so the file tells sessions apart or, with none, the project.
        self._unfiled = f"{header.session_id}\0\0{header.project}"
        self._place = (
            f"{header.session_id}\0{_real_folder(folder)}/{name}" if path else self._unfiled
        )
        self._origin = Origin(
            header.time, opaque(header.project), header.harness, opaque(header.session_id)
        )
        self._shed: dict[int, Sighting] = {}
        self._prompts = Moments()
        self._model = self._level = ""
        self._latest = self._current = self._forgotten_below = 0

    def tail(self) -> "Tally":
        """The little that is needed to go on after an append. This tally is then spent."""
        self._forgotten_below, self._shed = self._latest, {}
        self.sightings = {
            number: seen.tail()
            for number in (self._latest, self._current)
            if (seen := self.sightings.get(number))
        }
        return self

    def shed(self) -> list[Sighting]:
        """Hands over the earlier cycles. Should one of them go on, it is sighted again."""
        earlier = [
            number for number in self.sightings if number not in (self._latest, self._current)
        ]
        self._shed |= {number: self.sightings[number].tail() for number in earlier}
        return [self.sightings.pop(number) for number in earlier]

    def add(self, entry: Entry) -> None:
        """Raises BranchedEarlier for an entry of a cycle that `tail` has let go."""
        kind = entry.kind
        if not (kind in _WORK or kind == "summary" or entry.usage or entry.settles or entry.skill):
            return
        self._current = entry.cycle
        seen = self.sightings.get(entry.cycle) or self._begin(entry)
        if kind == "summary" and entry.fingerprint:  # A fork can begin here, without the prompt.
            seen.names.append(entry.fingerprint >> 1)
        if entry.skill:
            seen.cycle.skills.add(plain_name(entry.skill))
        if kind == "assistant" or entry.usage:
            self._request(seen, entry)
        if kind == "result":
            _result(seen, entry, self._model)
        if kind in _WORK or entry.settles:
            seen.position += 1
            seen.tool_aborted = kind == "result" and entry.outcome == "aborted"
            if entry.time >= seen.cycle.ending[0]:
                seen.cycle.ending = entry.time, seen.position, entry.settles or ""

    def _begin(self, entry: Entry) -> Sighting:
        if entry.cycle in self._shed:
            return self.sightings.setdefault(entry.cycle, self._shed.pop(entry.cycle))
        if entry.cycle < self._forgotten_below:
            raise BranchedEarlier
        if entry.cycle > self._latest:
            if earlier := self.sightings.get(self._latest):
                earlier.cycle.followed = True
            self._latest = entry.cycle
        moment = self._prompts.of(entry.time, entry.fingerprint or entry.index)
        names = [opaque(self._place, moment)]
        if entry.fingerprint:
            names.append(entry.fingerprint >> 1)
        cycle = Cycle(entry.time, entry.cycle > 0, self._origin, (entry.time, 0, ""))
        seen = Sighting(names, opaque(self._unfiled, moment), cycle)
        self.sightings[entry.cycle] = seen
        return seen

    def _request(self, seen: Sighting, entry: Entry) -> None:
        is_call = entry.kind == "assistant" or entry.generation
        model = model_name(entry.model) if entry.model else ""
        level = plain_name(entry.thinking_level)
        if is_call and model:
            self._model, self._level = model, level
        elif not is_call and model in ("", self._model):  # Such as a summary, which names neither.
            model, level = self._model, self._level
        outcome = _OUTCOMES.get(entry.outcome or "", facts.ANSWERED) if is_call else facts.NO_CALL
        if outcome == facts.ABORTED and _sent_nothing(seen, entry):
            outcome = facts.NO_CALL
        input, output, cache_read, cache_write, cost = entry.usage or _NO_USAGE
        request = Request(
            entry.time,
            outcome,
            model,
            level,
            input,
            output,
            cache_read,
            cache_write,
            UNKNOWN if cost is None else round(cost * NANO),
            UNKNOWN if entry.duration is None or not is_call else entry.duration,
        )
        if outcome == facts.FAILED:
            error = classify(entry.error)
            request = request._replace(cause=error.cause, status=error.status or 0)
        key = _key_of(entry)
        note(seen.cycle.requests, key, request)
        for position, call in enumerate(entry.calls):
            tool_key = xxh3_64_intdigest((call.id or str(position)).encode(), key)
            name, skill = plain_name(call.name) or NAMELESS, plain_name(call.skill)
            use = ToolUse(entry.time, facts.PENDING, model, name, skill, UNKNOWN)
            seen.calls[call.id] = tool_key, use
            if outcome == facts.ANSWERED:  # The calls of a broken answer are not run.
                note(seen.cycle.tools, tool_key, use)


def _key_of(entry: Entry) -> int:
    return entry.generation or entry.moment or entry.fingerprint


def _sent_nothing(seen: Sighting, entry: Entry) -> bool:
    """An abort during a tool leaves an empty answer, though no request was made."""
    empty = not (entry.text or entry.thinking or entry.calls or any((entry.usage or ())[:4]))
    return empty and (entry.duration == 0 or seen.tool_aborted)


def _result(seen: Sighting, entry: Entry, model: str) -> None:
    outcome = facts.SUCCEEDED if entry.outcome == "ok" else facts.ERRED
    duration = UNKNOWN if entry.duration is None else entry.duration
    if call := seen.calls.get(entry.call_id):
        key, (time, _, model, name, skill, _) = call
    else:
        key, time, skill = _key_of(entry), entry.time, ""
        name = plain_name(entry.tool or "") or NAMELESS
    use = ToolUse(time, outcome, model, name, skill, duration)
    if (known := seen.cycle.tools.get(key)) and known.outcome == facts.PENDING:
        seen.cycle.tools[key] = use  # Nearly always, and quicker than `note`.
    else:
        note(seen.cycle.tools, key, use)
