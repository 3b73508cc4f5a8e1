"""Turns a session's entries into cycles. Nothing of their text gets past this module."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from minerd.catalog.projects.place import Place
from minerd.harnesses.branches import BranchedEarlier
from minerd.harnesses.entry import Entry, Header, TokenUsage
from minerd.harnesses.imported import Imported
from minerd.harnesses.moments import Moments
from minerd.harnesses.provider_errors import classify
from minerd.harnesses.running_cost import RunningCost
from minerd.stats.cycle import (
    ABORTED,
    ANSWERED,
    BY_HUMAN,
    BY_MACHINE,
    ERRED,
    FAILED,
    NANO,
    NO_CALL,
    PENDING,
    SUCCEEDED,
    UNKNOWN,
    UNTOLD,
    CycleFacts,
    Origin,
    Request,
    Statement,
    ToolUse,
    merge_event,
    stored_key,
)
from minerd.stats.names import NAMELESS, model_name, place_key, plain_name
from minerd.stats.results import MadeCall, Reads, failure_of, purpose_of

_NO_USAGE = TokenUsage(0, 0, 0, 0, None)
_OUTCOMES = {"aborted": ABORTED, "error": FAILED}
_WORK = frozenset(("human", "prompt", "assistant", "result"))
_TOLD = frozenset(("human", "prompt", "shell", "summary", "note", "system"))
_real_folder = lru_cache(64)(os.path.realpath)


@dataclass(slots=True)
class TalliedCycle:
    """A cycle as one file or report shows it."""

    # Two that share a name are one cycle. One name comes from the prompt's content and finds
    # copies; one comes from where it stands, and outlasts an edit of the file.
    names: list[int]
    name_without_file: int  # A live report would call it so, had the session no file.
    facts: CycleFacts
    position: int = 0
    step: int = 0
    last_call: int = 0  # The key of the request that has that step.
    told_more: bool = False
    tool_aborted: bool = False
    tool_rejected: bool = False
    calls: dict[str, MadeCall] = field(default_factory=dict)  # By the harness's id.

    def for_resuming(self) -> "TalliedCycle":
        answered = {key for key, use in self.facts.tools.items() if use.outcome != PENDING}
        calls = {id: call for id, call in self.calls.items() if call[0] not in answered}
        facts = replace(
            self.facts, requests={}, tools={}, skills=set(), compactions={}, statements=set()
        )
        return replace(self, facts=facts, calls=calls)


class PossibleNames(NamedTuple):
    """The names that a file can have given to cycles, wherever its reader let them begin."""

    by_place: set[int]
    by_content: set[int]


def possible_names(source: str, header: Header, entries: Iterable[Entry]) -> PossibleNames:
    names, place, moments = PossibleNames(set(), set()), _place_in_file(source, header), Moments()
    for entry in entries:
        moment = moments.of(entry.time, entry.fingerprint or entry.index)
        names.by_place.add(stored_key(place, moment))
        names.by_content.add(entry.fingerprint >> 1)
    return names


def _place_in_file(source: str, header: Header) -> str:
    folder, name = os.path.split(source)
    return f"{header.session_id}\0{_real_folder(folder)}/{name}"


class Tally:
    """The cycles of one session, by their numbers, as its entries are added."""

    def __init__(self, source: str, header: Header) -> None:
        self.cycles: dict[int, TalliedCycle] = {}
        # Ids are not unique, so the file tells sessions apart or, with none, the project.
        self._place = self._place_without_file = f"{header.session_id}\0\0{header.project}"
        if source:
            self._place = _place_in_file(source, header)
        self.origin = Origin(
            header.time, place_key(Place.of(header)), header.harness, stored_key(header.session_id)
        )
        if header.started_by not in ("", header.session_id):
            self.origin = self.origin._replace(parent=stored_key(header.started_by))
        self._taken: dict[int, TalliedCycle] = {}
        self._prompts, self._reads = Moments(), Reads()
        self._model = self._level = ""
        self._latest = self._current = self._forgotten_below = self._imported = 0

    def for_resuming(self) -> "Tally":
        """The little that is needed to go on after an append. This tally is then spent."""
        self._forgotten_below, self._taken = self._latest, {}
        self.cycles = {
            number: tallied.for_resuming()
            for number in (self._latest, self._current)
            if (tallied := self.cycles.get(number))
        }
        return self

    def take_earlier(self) -> list[TalliedCycle]:
        """Hands over the earlier cycles. Should one of them go on, it is taken up again."""
        earlier = [number for number in self.cycles if number not in (self._latest, self._current)]
        self._taken |= {number: self.cycles[number].for_resuming() for number in earlier}
        return [self.cycles.pop(number) for number in earlier]

    def add(self, entry: Entry) -> None:
        """Raises BranchedEarlier for an entry of a cycle that `for_resuming` has let go."""
        kind = entry.kind
        if kind in _TOLD and (told := self.cycles.get(entry.cycle)):
            told.told_more = True
        if not (kind in _WORK or kind == "summary" or entry.usage or entry.settles or entry.skill):
            if type(entry) is RunningCost:
                self._state(entry)
            return
        if type(entry) is Imported:
            self._imported = entry.cycle
            return
        self._current = entry.cycle
        tallied = self.cycles.get(entry.cycle) or self._begin(entry)
        # A fork can begin at a summary, and a copy can lose the pause that began a cycle.
        if (kind == "summary" or entry.may_begin_cycle) and entry.fingerprint:
            tallied.names.append(entry.fingerprint >> 1)
        if entry.skill:
            tallied.facts.skills.add(plain_name(entry.skill))
        if kind == "assistant" or entry.usage:
            self._request(tallied, entry)
        if kind == "result":
            self._result(tallied, entry)
        elif kind == "summary" and not entry.of_branch:
            tallied.facts.compactions[_key_of(entry)] = tallied.step
        if entry.settles == "aborted" and kind != "bookkeeping" and not tallied.tool_rejected:
            tallied.facts.stopped = True
        if kind in _WORK or entry.settles:
            tallied.position += 1
            tallied.tool_aborted = kind == "result" and entry.outcome == "aborted"
            tallied.tool_rejected = entry.rejected
            if entry.time >= (facts := tallied.facts).last_time:
                facts.last_time, facts.last_position = entry.time, tallied.position
                facts.outcome = entry.settles or ""

    def _begin(self, entry: Entry) -> TalliedCycle:
        if entry.cycle in self._taken:
            return self.cycles.setdefault(entry.cycle, self._taken.pop(entry.cycle))
        if entry.cycle < self._forgotten_below:
            raise BranchedEarlier
        if entry.cycle > self._latest:
            if earlier := self.cycles.get(self._latest):
                earlier.facts.followed = True
            self._latest = entry.cycle
        moment = self._prompts.of(entry.time, entry.fingerprint or entry.index)
        names = [stored_key(self._place, moment)]
        if entry.fingerprint:
            names.append(entry.fingerprint >> 1)
        prompted = entry.cycle not in (0, self._imported)
        facts = CycleFacts(entry.time, prompted, self.origin, last_time=entry.time)
        facts.led = BY_HUMAN if entry.kind == "human" else BY_MACHINE
        tallied = TalliedCycle(names, stored_key(self._place_without_file, moment), facts)
        self.cycles[entry.cycle] = tallied
        return tallied

    def _state(self, entry: RunningCost) -> None:
        totals: dict[str, tuple[str, int, int]] = {}
        for model, tokens, cost in entry.totals:
            name = model_name(model)
            _, more_tokens, more_cost = totals.get(name, (name, 0, 0))
            totals[name] = name, tokens + more_tokens, round(cost * NANO) + more_cost
        session = self.origin.session
        tallied = self.cycles.get(entry.cycle) or self._begin(entry)
        tallied.facts.statements.add(
            Statement(entry.time, entry.since, session, tuple(sorted(totals.values())))
        )

    def _request(self, tallied: TalliedCycle, entry: Entry) -> None:
        is_call = entry.kind == "assistant" or entry.generation
        model = model_name(entry.model) if entry.model else ""
        level = plain_name(entry.thinking_level)
        if is_call and model:
            self._model, self._level = model, level
        elif not is_call and model in ("", self._model):  # A summary, for one, names neither.
            model, level = self._model, self._level
        outcome = _OUTCOMES.get(entry.outcome or "", ANSWERED) if is_call else NO_CALL
        if outcome == ABORTED and _sent_nothing(tallied, entry):
            outcome = NO_CALL
        usage, key = entry.usage or _NO_USAGE, _key_of(entry)
        step, told_more = 0, False
        if known := tallied.facts.requests.get(key):
            step = known.step
        elif outcome != NO_CALL:
            if key != tallied.last_call:
                tallied.step, tallied.last_call = tallied.step + 1, key
                told_more = tallied.told_more
                tallied.told_more &= outcome == FAILED  # Then the next attempt gets it again.
            step = tallied.step
        request = Request(
            entry.time,
            outcome,
            model,
            level,
            usage.input,
            usage.output,
            usage.cache_read,
            usage.cache_write,
            UNKNOWN if usage.cost is None else round(usage.cost * NANO),
            UNKNOWN if entry.duration is None or not is_call else entry.duration,
            "",
            0,
            "",
            usage.cache_write_1h,
            usage.service,
            step,
            told_more,
        )
        if outcome == FAILED:
            error = classify(entry.error)
            request = request._replace(cause=error.cause, status=error.status or 0)
        merge_event(tallied.facts.requests, key, request)
        for position, call in enumerate(entry.calls):
            tool_key = xxh3_64_intdigest((call.id or str(position)).encode(), key)
            name, skill = plain_name(call.name) or NAMELESS, plain_name(call.skill)
            use = ToolUse(entry.time, PENDING, model, name, skill, UNKNOWN, step)
            tallied.calls[call.id] = tool_key, use, purpose_of(call)
            if outcome == ANSWERED:  # The calls of a broken answer are not run.
                merge_event(tallied.facts.tools, tool_key, use)

    def _result(self, tallied: TalliedCycle, entry: Entry) -> None:
        if call := tallied.calls.get(entry.call_id):
            key, made, purpose = call
            time, model, name, skill, step = made.time, made.model, made.name, made.skill, made.step
        else:
            inner, model, step = entry.script_call, self._model, tallied.step
            key, time, skill = _key_of(entry), entry.time, plain_name(inner.skill) if inner else ""
            name = plain_name(inner.name if inner else entry.tool or "") or NAMELESS
            purpose = purpose_of(inner) if inner else "other"
        is_ok = entry.outcome == "ok"
        use = ToolUse(
            time,
            SUCCEEDED if is_ok else ERRED,
            model,
            name,
            skill,
            UNKNOWN if entry.duration is None else entry.duration,
            step,
            UNTOLD if is_ok else failure_of(entry, purpose),
            len(entry.text),
            self._reads.seen_before(entry, time) if is_ok and purpose == "read" else 0,
        )
        if (known := tallied.facts.tools.get(key)) and known.outcome == PENDING:
            tallied.facts.tools[key] = use  # This is the usual case, and quicker than merging.
        else:
            merge_event(tallied.facts.tools, key, use)


def _key_of(entry: Entry) -> int:
    return entry.generation or entry.moment or entry.fingerprint


def _sent_nothing(tallied: TalliedCycle, entry: Entry) -> bool:
    """An abort during a tool leaves an empty answer, though no request was made."""
    empty = not (entry.text or entry.thinking or entry.calls or any((entry.usage or ())[:4]))
    return empty and (entry.duration == 0 or tallied.tool_aborted)
