"""Reads Codex's rollouts. Messages are taken from the items, which say more than the events that
repeat them. Events stand in only until a file has shown such an item."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from minerd.harnesses.codex.header import (
    Thread,
    is_bare_header,
    thread_of,
    time_in,
)
from minerd.harnesses.codex.imports import TURN_PREFIX, ImportedCalls
from minerd.harnesses.codex.interrupts import Interrupts
from minerd.harnesses.codex.items import text_of, to_entries
from minerd.harnesses.codex.outputs import tells_of_failure, to_results
from minerd.harnesses.codex.questions import Questions
from minerd.harnesses.codex.scripts import Scripts
from minerd.harnesses.codex.tokens import TokenMeter
from minerd.harnesses.codex.turn import CodexTurn
from minerd.harnesses.entry import Entry, TokenUsage
from minerd.harnesses.fields import (
    MISSHAPEN,
    MISSHAPEN_REASON,
    count,
    milliseconds,
    service,
    string,
)
from minerd.harnesses.flow import Flow, stop
from minerd.harnesses.imported import Imported
from minerd.harnesses.keys import key_of
from minerd.harnesses.presence import Presence, Way, disown
from minerd.harnesses.records import Parsed, Record

_UUID_LENGTH = 36
# Copied history is written all at once.
_PAUSE_MILLISECONDS = 1000
# A queued prompt is stored along with the result that it waited for.
_DEAD_TURN_MILLISECONDS = 60_000
_MOST_HELD = 2000
_CALL_ENDS = ("item_completed", "exec_command_end", "patch_apply_end", "mcp_tool_call_end")
_TURN_ENDS = ("task_complete", "turn_complete", "turn_aborted", "error")
_MACHINE_TRIGGERS = ("automation", "app_tool_")
_ROLES = {"user_message": "user", "agent_message": "assistant"}


def is_record(value: Record) -> bool:
    return "timestamp" in value and isinstance(value.get("payload"), dict) and "type" in value


def is_message(value: Record) -> bool:
    return value.get("type") == "response_item" and is_record(value)


@dataclass(slots=True)
class CodexReader:
    """Holds all that carries over from one record to the next."""

    flow: Flow
    thread: Thread = field(default_factory=Thread)
    threads_seen: frozenset[str] = frozenset()
    in_opening: bool = False  # Only `session_meta` records have come since the thread's own.
    inherited: bool = False  # The parent's conversation, given to a subagent as its context.
    turn: CodexTurn = field(default_factory=lambda: CodexTurn(0))
    meter: TokenMeter = field(default_factory=TokenMeter)
    scripts: Scripts = field(default_factory=Scripts)
    questions: Questions = field(default_factory=Questions)
    interrupts: Interrupts = field(default_factory=Interrupts)
    presence: Presence = field(default_factory=Presence)
    answered: int = 0
    imported: ImportedCalls | None = None  # The turn is another harness's.
    written: int = 0  # The time that the last record bears, even if it is a copy.
    addressed: bool = False  # The thread has had a prompt of its own.
    model: str | None = None
    thinking_level: str = ""
    service: str = ""
    goal: int = 0
    reviewing: bool = False  # The events are a reviewer's.
    itemised: frozenset[str] = frozenset()  # The speakers of whom an item has been read.
    stood_in: str = ""  # Who spoke last, if that was read from an event. Its item may follow.

    def for_resuming(self) -> "CodexReader | None":
        if self.presence.doubted:
            return None
        return replace(
            self,
            flow=self.flow.for_resuming(),
            turn=self.turn.copy(),
            meter=self.meter.copy(),
            scripts=self.scripts.copy(),
            questions=self.questions.for_resuming(),
            interrupts=replace(self.interrupts),
            presence=replace(self.presence, doubted=[]),
            imported=self.imported and replace(self.imported),
        )

    def abandoned(self) -> list[tuple[int, int]]:
        return self.flow.abandoned()

    def entries(self, records: Iterable[tuple[int, Parsed]], fingerprints: bool) -> Iterator[Entry]:
        held: list[Entry] = []  # Who wrote a prompt among them is still in doubt.
        for line, record in records:
            for entry in self._read(record):
                if entry.kind == "human" or entry.kind == "prompt":
                    self._prompt(entry)
                elif entry.exit_code:
                    self.interrupts.excuse(entry)
                elif entry.kind == "assistant" or entry.settles:
                    self.answered = self.flow.time
                    if entry.outcome == "aborted":
                        self.presence.interrupted()
                self.flow.place(entry, line)
                if (entry.kind == "assistant" or entry.usage) and not self.imported:
                    entry.model, entry.thinking_level = self.model, self.thinking_level
                if entry.usage or (entry.kind != "bookkeeping" and entry.kind != "damaged"):
                    self.turn.measure(entry)
                    if fingerprints:
                        entry.fingerprint = self.turn.fingerprint(entry)
                held.append(entry)
            if len(held) > _MOST_HELD:
                self.presence.give_up()
            if not self.presence.doubted:
                yield from held
                held.clear()
        self.presence.presume_script()
        yield from held

    def _read(self, record: Parsed) -> list[Entry]:
        if isinstance(record, str):
            return [Entry("damaged", record)]
        time = milliseconds(record.get("timestamp"))
        paused, self.written = time - self.written >= _PAUSE_MILLISECONDS, time or self.written
        if paused and not self.turn.dated:
            self.inherited = False  # Nothing else will say where the parent's history ends.
        try:
            entries = self._convert(record, paused)
        except MISSHAPEN:
            entries = [Entry("damaged", MISSHAPEN_REASON)]
        self.flow.time = self.turn.copied_from or time or self.flow.time
        if self.thread.first_own_ordinal and "ordinal" in record and not self._in_own_turn:
            self.inherited = count(record["ordinal"]) < self.thread.first_own_ordinal
        return entries if entries and not self.inherited else [Entry("bookkeeping")]

    @property
    def _in_own_turn(self) -> bool:
        return self.turn.dated and not self.turn.copied_from

    def _convert(self, record: Record, paused: bool) -> list[Entry]:
        kind = record.get("type")
        if kind == "session_meta":
            self._meta(record["payload"])
            return []
        self.in_opening = False
        if kind == "response_item":
            facts = record.get("metadata")
            is_summary = isinstance(facts, dict) and facts.get("compaction_output")
            return [] if is_summary else self._item(record["payload"])
        if kind == "event_msg":
            return self._event(record["payload"], paused)
        if kind == "token_usage_record":
            return self._spent(self.meter.response(record["payload"]))
        if kind == "compacted":
            return [Entry("summary", string(record["payload"].get("message")))]
        if kind == "inter_agent_communication":
            return [Entry("prompt", string(record["payload"].get("content")))]
        if kind == "turn_context":
            self._settings(record["payload"])
        elif not self.flow.begun and is_bare_header(record):
            self.turn = CodexTurn(key_of(record["id"]))
        elif kind and "payload" not in record:
            return self._item(record)
        return []

    def _meta(self, meta: Record) -> None:
        """A fork's own record comes first, then those of its ancestors, then their history."""
        id, parent = string(meta.get("id")), string(meta.get("forked_from_id"))
        if self.in_opening:
            self.thread = self.thread._replace(forked=True)
        elif id in self.threads_seen:
            return  # The record was written again, with changed settings.
        else:
            self.thread, self.meter = thread_of(meta), TokenMeter()
            self.scripts, self.addressed = Scripts(self.thread.paginated), False
            self.inherited = self.thread.delegated and bool(parent)
        self.in_opening, self.turn = True, CodexTurn(key_of(parent or id))
        self.threads_seen |= {id}

    def _settings(self, context: Record) -> None:
        self.turn.unattended = context.get("approval_policy") == "never"
        mode = context.get("collaboration_mode")
        settings = (mode.get("settings") if isinstance(mode, dict) else None) or {}
        self.thinking_level = string(context.get("effort") or settings.get("reasoning_effort"))
        if "service_tier" in context:
            self.service = service(context["service_tier"])
        if model := string(context.get("model")):
            self.model = f"{self.thread.provider}/{model}"

    def _spent(self, usage: TokenUsage | None) -> list[Entry]:
        if usage and self.service:
            usage = usage._replace(service=self.service)
        return [Entry("bookkeeping", usage=usage)] if usage else []

    def _item(self, item: Record) -> list[Entry]:
        if item["type"].endswith("_output"):
            return self._results(item)
        if self.imported and item["type"] == "message":
            return [*map(Imported.of, self.imported.entries(item["role"], text_of(item)))]
        entries = to_entries(item)
        if calls := entries[0].calls:
            self.questions.ask(calls[0])
            entries[0].calls = [*calls, *self.scripts.begin(calls[0])]
            for call in entries[0].calls:
                self.interrupts.ask(call)
        if item["type"] != "message" or not _is_speech(entries[0]):
            return entries
        self.itemised |= {entries[0].kind}
        stood_in, self.stood_in = self.stood_in, ""
        return [] if stood_in == entries[0].kind else entries

    def _stand_in(self, role: str, text: str) -> list[Entry]:
        (entry,) = to_entries({"type": "message", "role": role, "content": text})
        if self.reviewing or entry.kind in self.itemised or not _is_speech(entry):
            return []
        self.stood_in = entry.kind
        return [entry]

    def _results(self, item: Record) -> list[Entry]:
        turn, id = self.turn, string(item.get("call_id"))
        if self.flow.tool_of(id) in ("exec", "wait"):
            entries = self.scripts.results(item, self.flow.tool_of)
        else:
            entries = to_results(item)
            entries += self.questions.answers(entries[0])
        if id in turn.failed:
            result, code = entries[0], turn.failed.pop(id)
            if result.outcome == "ok" and not result.running_as:  # Else a later call will tell.
                result.outcome, result.exit_code = "error", code
        return entries

    def _end_call(self, ended: Record) -> list[Entry]:
        if not self.flow.tool_of(id := string(ended.get("call_id") or ended.get("id"))):
            # What ends after the turn was stopped with it, or left running.
            if self.turn.last == "end":
                return []
            if str(ended.get("process_id")) in self.interrupts.processes:
                ended = ended | {"exit_code": 0, "status": "completed"}
            return self.scripts.ended(ended, self.flow.tool_of)
        if tells_of_failure(ended):
            code = ended.get("exit_code")
            self.turn.failed[id] = code if isinstance(code, int) and code else None
        return []

    def _event(self, event: Record, paused: bool) -> list[Entry]:
        kind, turn = event["type"], self.turn
        if kind == "token_count":
            # A fork that only refers to its parent's history may first restate the parent's total.
            restated = self.thread.forked and not self.meter.total and turn.id
            usage = self.meter.running_total(
                event, owed=turn.lacks_usage, first_in_turn=not turn.metered
            )
            return [] if restated and turn.last in ("start", "prompt") else self._spent(usage)
        if kind in _CALL_ENDS:
            return self._end_call(event.get("item", event))
        if kind == "task_started" or kind == "turn_started":
            self._start_turn(event, paused)
        elif self.imported:
            if kind in _TURN_ENDS:
                self.imported, turn.last, turn.copied_from = None, "end", 0
        elif kind in _ROLES and "human" not in self.itemised:
            return self._stand_in(_ROLES[kind], string(event.get("message")))
        elif kind == "entered_review_mode" or kind == "exited_review_mode":
            self.reviewing = kind == "entered_review_mode"
        elif kind in _TURN_ENDS:
            return self._end_turn(kind, event)
        elif kind == "thread_settings_applied":
            self.service = service((event.get("thread_settings") or {}).get("service_tier"))
        elif kind == "thread_goal_updated":
            return self._goal(event)
        elif kind == "stream_error":
            return [Entry("assistant", outcome="error", error=string(event.get("message")))]
        elif kind == "thread_rolled_back" and not self.inherited:
            self.flow.step_back(count(event.get("num_turns")))
        return []

    def _goal(self, event: Record) -> list[Entry]:
        """Each change of status repeats the objective. One set within a turn is the model's."""
        objective = string((event.get("goal") or {}).get("objective"))
        known, self.goal = self.goal, key_of(objective)
        typed = objective and known != self.goal and not event.get("turnId")
        return [Entry("human", f"/goal {objective}")] if typed else []

    def _start_turn(self, event: Record, paused: bool) -> None:
        id = string(event.get("turn_id"))
        started = milliseconds(count(event.get("started_at")) * 1000)
        key = key_of(id) if len(id) >= _UUID_LENGTH else key_of(self.turn.key, id)
        if id.startswith(TURN_PREFIX):
            self.imported = ImportedCalls()
            self.turn = CodexTurn(key_of(id, started) if started else key, id, started)
            return
        copied = self.thread.is_older(id, started) if self.thread.forked else False
        self.imported = None
        self.turn = CodexTurn(key, id, (time_in(id) or started) if copied else 0)
        self.turn.trigger = string((event.get("turn_attribution") or event).get("turn_trigger"))
        self.turn.dated = copied is not None
        if self.turn.dated or paused:
            self.inherited = bool(copied) and self.thread.delegated

    def _end_turn(self, kind: str, event: Record) -> list[Entry]:
        last, self.turn.last = self.turn.last, "end"
        error = event if kind == "error" else event.get("error")
        if last == "end" or (last == "start" and not error):
            return []  # It has ended already, or was only a compaction or a shell command.
        if error:
            text = string(error.get("message") if isinstance(error, dict) else error)
            return [Entry("assistant", outcome="error", error=text, settles="failed")]
        if kind != "turn_aborted":
            return [Entry("bookkeeping", settles="completed")]
        by_human = event.get("reason", "interrupted") == "interrupted"
        return [stop() if by_human else Entry("bookkeeping", settles="aborted")]

    def _prompt(self, entry: Entry) -> None:
        turn = self.turn
        if self._is_scripted(entry):
            disown(entry)
        elif entry.about and not entry.in_dialog and self.questions.was_offered(entry.text):
            entry.picked = True
        if entry.kind == "human" and not turn.copied_from:
            pause = self.flow.time - self.answered if self.answered else 0
            self.presence.hear(entry, self._way(), pause)
        turn.addressed = True
        self.addressed |= not turn.copied_from
        if entry.kind == "prompt" and self.flow.led_by_human:
            return
        if turn.id and turn.last != "end":
            entry.queued = entry.queued or turn.prompted or turn.last == "result"
        elif not entry.queued:
            entry.queued = turn.last == "result" and not self.flow.stopped
            if not entry.queued:
                self.turn = CodexTurn(key_of(turn.key, entry.text))
            elif turn.silence(self.flow.time) > _DEAD_TURN_MILLISECONDS:
                entry.queued = False  # The turn's key stays, since a copy does not show the pause.
            else:
                entry.may_begin_cycle = self.thread.forked
        if entry.queued and not entry.in_dialog:
            self.flow.mark()  # A rollback counts it as a turn.

    def _is_scripted(self, entry: Entry) -> bool:
        """A person can steer a turn that a program began, or take its thread over."""
        thread, turn = self.thread, self.turn
        if thread.delegated:
            return True
        if entry.in_dialog or self.imported or (turn.id and turn.addressed):
            return False
        if turn.trigger:
            return turn.trigger.startswith(_MACHINE_TRIGGERS)
        if turn.copied_from:
            return False
        if self.addressed:
            return thread.served and turn.unattended
        return thread.served or thread.scheduled

    def _way(self) -> Way | None:
        """A thread that `codex exec` began may go on at Codex's own screen."""
        way, turn = self.thread.way, self.turn
        if way != "shell":
            return way
        is_exec = turn.trigger == "exec" if turn.trigger else turn.unattended or not self.addressed
        return way if is_exec else None


def _is_speech(entry: Entry) -> bool:
    return entry.kind == "human" or (entry.kind == "assistant" and entry.outcome == "ok")
