"""Reads Claude Code's transcripts. They state no version of the format, only of the program."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from minerd.harnesses.branches import BranchedEarlier
from minerd.harnesses.claude_code.answers import spent_aside, to_answer, to_retry, to_running_cost
from minerd.harnesses.claude_code.copies import Fingerprints, is_version_1
from minerd.harnesses.claude_code.inputs import mark_pastes, prompt_entries
from minerd.harnesses.claude_code.origins import is_marked_typed, names_a_person, way_of
from minerd.harnesses.claude_code.questions import TOOL, Question, questions_in
from minerd.harnesses.claude_code.responses import Responses
from minerd.harnesses.claude_code.results import to_entries
from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import MISSHAPEN, MISSHAPEN_REASON, milliseconds, string
from minerd.harnesses.flow import Flow, elapsed
from minerd.harnesses.keys import key_of
from minerd.harnesses.presence import Presence
from minerd.harnesses.records import Parsed, Record

# These versions store a few kinds of attachment, but not a queued prompt's.
_FEW_ATTACHMENTS = re.compile(r"2\.1\.\d\d?\b")
_MOST_HELD = 2000
_LINKS_KEPT = 32
_FIRING_MILLISECONDS = 10_000
_UNKNOWN_LEG = -1
_SKILL_TEXT = "Base directory for this skill:"


@dataclass(slots=True)
class ClaudeCodeReader:
    """Holds all that carries over from one record to the next."""

    flow: Flow
    model: str | None = None
    session: str = ""
    thinking_level: str = ""
    slash_command: str = ""  # The one whose expansion may come next.
    asked: int = 0  # When the model last got something to answer.
    answered: int = 0
    fired: int = 0  # When a schedule came due whose prompt is yet to come.
    responses: Responses = field(default_factory=Responses)
    generation: int = 0
    generation_asked: int = 0
    keeps_attachments: bool = False
    unqueued: frozenset[int] = frozenset()  # Prompts of this cycle that were read from the queue.
    linked: bool = False  # Some record has named its parent.
    requested: bool = False  # A prompt was typed, perhaps in what a summary replaced.
    legs: dict[int, int] = field(default_factory=dict)  # Each record's, by the key of its uuid.
    # Entries that a later record completes. Until then nothing is yielded or resumable.
    queue: list[tuple[Entry, str]] = field(default_factory=list)
    copies: Fingerprints = field(default_factory=Fingerprints)
    presence: Presence = field(default_factory=Presence)
    # The open ones, by their call's id. Being text, they too keep the reader from resuming.
    questions: dict[str, list[Question]] = field(default_factory=dict)

    @property
    def _waits(self) -> bool:
        return bool(self.queue or self.copies.unanswered or self.presence.doubted)

    def for_resuming(self) -> "ClaudeCodeReader | None":
        if self._waits or self.questions:
            return None
        return replace(
            self,
            flow=self.flow.for_resuming(),
            responses=self.responses.for_resuming(),
            legs=dict(islice(self.legs.items(), max(0, len(self.legs) - _LINKS_KEPT), None)),
            queue=[],
            copies=Fingerprints(self.copies.last_response),
            presence=replace(self.presence, doubted=[]),
            questions={},
        )

    def abandoned(self) -> list[tuple[int, int]]:
        return self.flow.abandoned()

    def entries(self, records: Iterable[tuple[int, Parsed]], fingerprints: bool) -> Iterator[Entry]:
        held: list[Entry] = []
        for line, record in records:
            if isinstance(record, str):
                held.append(Entry("damaged", record))
                self.flow.place(held[-1], line)
            else:
                held += self._read(record, line, fingerprints)
            if len(held) > _MOST_HELD:
                self.queue, self.copies.unanswered = [], []
                self.presence.give_up()
            if not self._waits:
                yield from held
                held.clear()
        self.presence.presume_script()
        yield from held

    def _read(self, record: Record, line: int, fingerprints: bool) -> list[Entry]:
        flow = self.flow
        flow.time = milliseconds(record.get("timestamp")) or flow.time
        try:
            entries = self._convert(record)
        except MISSHAPEN:
            entries = [Entry("damaged", MISSHAPEN_REASON)]
        uuid = string(record.get("uuid"))
        self.linked = self.linked or bool(record.get("parentUuid"))
        entries = [self._attributed(entry, record) for entry in entries]
        link = key_of(uuid) if uuid else 0
        twin = self._twin(link, entries[0])
        leg = self._parent_leg(record, entries[0]) if link and twin is None else None
        for entry in entries:
            if twin is not None:
                flow.place_in(twin, entry, line)
            else:
                flow.place(entry, line)
            if entry.kind != "bookkeeping" and entry.kind != "damaged":
                self._measure(entry, record, link)
                if fingerprints:
                    self.copies.give(entry, record)
                if entry.kind == "human":
                    self._hear(entry, record)
                elif entry.outcome == "aborted" and entry is entries[0] and not entry.call_id:
                    self.presence.interrupted()  # A program's callback can reject a call too.
        if fingerprints and len(entries) > 1 and entries[0].generation:
            for position, aside in enumerate(entries[1:]):  # Each record of a response has them.
                aside.fingerprint = key_of(entries[0].generation, position)
        if link and twin is None and not _is_reused(record, entries[0]):
            self.legs[link] = flow.leg if leg is None else leg
        return entries

    def _convert(self, record: Record) -> list[Entry]:
        kind = record.get("type")
        if kind == "assistant":
            answer = to_answer(record)
            return [answer, *spent_aside(record)] if answer.usage else [answer]
        if kind == "user":
            if isinstance(thinking := record.get("thinkingMetadata"), dict):
                self.thinking_level = string(thinking.get("level"))
            return to_entries(record, self.questions)
        if kind == "system" and record.get("subtype") == "api_error":
            return [to_retry(record)]
        if kind == "system" and record.get("subtype") == "local_command":
            return [Entry("note", prompt_entries(string(record.get("content")), record)[0].text)]
        if kind == "system" and record.get("subtype") == "scheduled_task_fire":
            self.fired = self.flow.time
        if kind == "cost-state":
            return [to_running_cost(record)]
        if kind == "attachment":
            attachment = record.get("attachment") or {}
            if attachment.get("type") == "queued_command":
                self.keeps_attachments = True
                entries = prompt_entries(attachment["prompt"], attachment)
                entries[-1].queued = True
                known = self.unqueued & {key_of(entries[-1].text)}
                self.unqueued -= known
                return [Entry("bookkeeping")] if known else entries
            self.keeps_attachments |= not _FEW_ATTACHMENTS.match(string(record.get("version")))
        entry = Entry("bookkeeping")
        if kind == "queue-operation" and not self.keeps_attachments:
            self._follow_queue(record, entry)
        return [entry]

    def _follow_queue(self, record: Record, entry: Entry) -> None:
        """Before attachments were stored, a prompt that joined the running turn was recorded only
        as entering the queue and being removed from it."""
        operation, text = record.get("operation"), string(record.get("content"))
        if operation == "enqueue":
            self.queue.append((entry, text))
        elif operation not in ("remove", "dequeue"):
            self.queue.clear()  # The human took the prompts back into the editor.
        elif self.queue:
            texts = [each for _, each in self.queue]
            earlier, text = self.queue.pop(texts.index(text) if text in texts else 0)
            prompt = prompt_entries(text, {})[-1]
            if operation == "remove" and prompt.kind == "human" and self.flow.begun:
                self.unqueued |= {key_of(prompt.text)}
                earlier.kind, earlier.text, earlier.queued = "human", prompt.text, True
                self.copies.give(earlier, {})
                mark_pastes(earlier)

    def _attributed(self, entry: Entry, record: Record) -> Entry:
        if self.fired and entry.kind != "bookkeeping":
            # A scheduled command is stored just as if it had been typed.
            is_due = abs(self.flow.time - self.fired) < _FIRING_MILLISECONDS
            if is_due and entry.kind == "human" and not (entry.queued or is_marked_typed(record)):
                entry.kind = "prompt"
            self.fired = 0
        # A fork, or a subagent that replays its parent, must find the cycles that the parent has.
        if entry.kind == "prompt" and self.requested:
            entry.kind = "note"
        self.requested = self.requested or entry.kind in ("human", "summary") or entry.in_dialog
        if not record.get("isSidechain"):
            return entry
        # The human reaches a subagent only through a tool's dialog. Version 1 wrote subagents
        # into the parent's file, which has a record of its own for an interruption.
        if entry.kind == "human" and not entry.in_dialog:
            entry.kind = "prompt"
        elif entry.kind == "assistant" and entry.outcome == "aborted" and self.flow.led_by_human:
            return Entry("bookkeeping")
        return entry

    def _hear(self, prompt: Entry, record: Record) -> None:
        if not prompt.queued:
            self.questions = {}
        mark_pastes(prompt)
        marks = record | record["attachment"] if record["type"] == "attachment" else record
        pause = prompt.time - self.answered if self.answered else 0
        self.presence.hear(prompt, way_of(marks), pause, marked=names_a_person(marks))

    def _twin(self, link: int, entry: Entry) -> int | None:
        """The leg of a record that is written a second time, as it is after a compaction."""
        flow = self.flow
        if entry.kind == "bookkeeping" or not link:
            return None
        leg = self.legs.get(link)
        is_old = flow.time < flow.cycle_start + (entry.kind in ("human", "prompt"))
        if flow.branches.resumed and is_old:
            raise BranchedEarlier
        return leg if is_old else None

    def _parent_leg(self, record: Record, entry: Entry) -> int | None:
        """Only a prompt can start a branch: parallel calls and their results make forks too."""
        flow, parent = self.flow, string(record.get("parentUuid"))
        if entry.kind in ("assistant", "result", "summary") or record.get("isSidechain"):
            return None
        # A lost parent is bridged. After a resume, it may only have been left behind.
        leg = self.legs.get(key_of(parent), _UNKNOWN_LEG if flow.branches.resumed else flow.leg)
        if entry.kind != "human" or entry.queued:
            return leg if parent else None
        self.queue, self.unqueued = [], frozenset()
        if not parent:
            same = self.linked and self.session == record.get("sessionId")
            leg = 0 if same and "parentUuid" in record else flow.leg
        self.session = string(record.get("sessionId"))
        if leg != flow.leg:
            flow.rewind(leg)
        return None

    def _measure(self, entry: Entry, record: Record, link: int) -> None:
        if entry.kind == "assistant" and entry.outcome == "ok":
            entry.generation = self.responses.generation_of(entry, record, link)
            if entry.generation != self.generation:
                self.generation, self.generation_asked = entry.generation, self.asked
            entry.duration = elapsed(self.generation_asked, entry.time)
            entry.thinking_level = entry.thinking_level or self.thinking_level
            self.model, self.slash_command, self.answered = entry.model, "", entry.time
            for call in entry.calls:
                if call.name.endswith(TOOL):
                    self.questions[call.id] = questions_in(call.arguments)
        elif entry.kind == "result":
            self.questions.pop(entry.call_id, None)
        elif entry.kind == "assistant":
            entry.model = self.model
        elif entry.kind == "note" and entry.text.startswith(_SKILL_TEXT):
            entry.skill, self.slash_command = self.slash_command, ""
        elif entry.kind == "human" or entry.kind == "prompt":
            self.slash_command = entry.slash_command
        if not entry.generation:
            self.asked = max(self.asked, entry.time)
            self.responses.asked_again = True


def _is_reused(record: Record, entry: Entry) -> bool:
    """Version 1 puts one and the same caveat before every local command of a session."""
    return entry.kind == "bookkeeping" and record.get("type") == "user" and is_version_1(record)
