"""Reads Codex's rollouts. Messages are taken from the items, never from the events that repeat
them: every version stores the items, and only some the events."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from minerd.sessions.codex.items import to_entries
from minerd.sessions.codex.outputs import to_results
from minerd.sessions.codex.tokens import Meter
from minerd.sessions.codex.turn import Turn
from minerd.sessions.entry import Entry, Header, Usage
from minerd.sessions.fields import MISSHAPEN, count, milliseconds, string
from minerd.sessions.flow import MISSHAPEN_REASON, Flow, key_of, stop
from minerd.sessions.records import Parsed, Record

_TIMED_UUID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7")
_UUID_LENGTH = 36
_FOLDER = re.compile(r"<cwd>([^<\n]+)</cwd>|^Current working directory: (.+)$", re.M)


def is_record(value: Record) -> bool:
    return "timestamp" in value and isinstance(value.get("payload"), dict) and "type" in value


def is_message(value: Record) -> bool:
    return value.get("type") == "response_item" and is_record(value)


def find_header(opening: Sequence[Record]) -> Header | None:
    record = opening[-1]
    if record.get("type") != "session_meta" or not is_record(record):
        return None
    meta = record["payload"]
    time = milliseconds(meta.get("timestamp")) or milliseconds(record["timestamp"])
    return Header("codex", string(meta.get("id")), string(meta.get("cwd")), time)


def find_bare_header(opening: Sequence[Record]) -> Header | None:
    """The first format has no envelopes, and names its folder only in a message, if at all."""
    if not opening or not _is_bare_header(opening[0]):
        return None
    project = ""
    for record in opening[1:]:
        try:
            context = "\n".join(e.text for e in to_entries(record) if e.kind == "system")
        except MISSHAPEN:
            continue
        if found := _FOLDER.search(context):
            project = project or found[1] or found[2]
    return Header("codex", opening[0]["id"], project, milliseconds(opening[0]["timestamp"]))


def _is_bare_header(record: Record) -> bool:
    fits = "type" not in record and record.keys() >= {"id", "timestamp", "instructions"}
    return fits and len(string(record["id"])) == _UUID_LENGTH


def _time_in(uuid: str) -> int:
    found = _TIMED_UUID.match(uuid)
    return int(found[1] + found[2], 16) if found else 0


class _Thread(NamedTuple):
    """What the `session_meta` of the file's own thread says."""

    id: str = ""
    provider: str = "openai"
    delegated: bool = False
    forked: bool = False
    first_own_ordinal: int = 0


def _thread_of(meta: Record) -> _Thread:
    source = meta.get("source")
    internal = isinstance(source, dict) and ("subagent" in source or "internal" in source)
    return _Thread(
        string(meta.get("id")),
        string(meta.get("model_provider")) or "openai",
        internal or meta.get("thread_source") == "subagent",
        bool(meta.get("forked_from_id") or meta.get("history_base")),
        count(meta.get("subagent_history_start_ordinal")),
    )


@dataclass(slots=True)
class Reader:
    """Holds all that carries over from one record to the next."""

    flow: Flow
    thread: _Thread = field(default_factory=_Thread)
    threads_seen: frozenset[str] = frozenset()
    in_opening: bool = False  # Only `session_meta` records have come since the thread's own.
    inherited: bool = False  # The parent's conversation, given to a subagent as its context.
    turn: Turn = field(default_factory=lambda: Turn(0))
    meter: Meter = field(default_factory=Meter)
    model: str | None = None
    thinking_level: str = ""
    goal: int = 0

    def tail(self) -> "Reader":
        return replace(
            self, flow=self.flow.tail(), turn=self.turn.copy(), meter=replace(self.meter)
        )

    def entries(self, records: Iterable[tuple[int, Parsed]], fingerprints: bool) -> Iterator[Entry]:
        for line, record in records:
            for entry in self._read(record):
                if entry.kind == "human" or entry.kind == "prompt":
                    self._prompt(entry)
                self.flow.place(entry, line)
                if entry.kind == "assistant" or entry.usage:
                    entry.model, entry.thinking_level = self.model, self.thinking_level
                if entry.usage or (entry.kind != "bookkeeping" and entry.kind != "damaged"):
                    self.turn.measure(entry)
                    if fingerprints:
                        entry.fingerprint = self.turn.fingerprint(entry)
                yield entry

    def _read(self, record: Parsed) -> list[Entry]:
        if isinstance(record, str):
            return [Entry("damaged", record)]
        try:
            entries = self._convert(record)
        except MISSHAPEN:
            entries = [Entry("damaged", MISSHAPEN_REASON)]
        time = self.turn.copied_from or milliseconds(record.get("timestamp"))
        self.flow.time = time or self.flow.time
        if self.thread.first_own_ordinal and "ordinal" in record:
            self.inherited = count(record["ordinal"]) < self.thread.first_own_ordinal
        return entries if entries and not self.inherited else [Entry("bookkeeping")]

    def _convert(self, record: Record) -> list[Entry]:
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
            return self._event(record["payload"])
        if kind == "token_usage_record":
            return _spent(self.meter.response(record["payload"]["usage"]))
        if kind == "compacted":
            return [Entry("summary", string(record["payload"].get("message")))]
        if kind == "inter_agent_communication":
            return [Entry("prompt", string(record["payload"].get("content")))]
        if kind == "turn_context":
            self._settings(record["payload"])
        elif _is_bare_header(record):
            self.turn = Turn(key_of(record["id"]))
        elif kind and "payload" not in record:
            return self._item(record)
        return []

    def _meta(self, meta: Record) -> None:
        """A fork's own record comes first, then those of its ancestors, then their history."""
        id, parent = string(meta.get("id")), string(meta.get("forked_from_id"))
        if self.in_opening:
            self.thread = self.thread._replace(forked=True)
        elif id in self.threads_seen:
            return  # Written again with changed settings.
        else:
            self.thread, self.meter = _thread_of(meta), Meter()
            self.inherited = self.thread.delegated and bool(parent)
        self.in_opening, self.turn = True, Turn(key_of(parent or id))
        self.threads_seen |= {id}

    def _settings(self, context: Record) -> None:
        mode = context.get("collaboration_mode")
        settings = (mode.get("settings") if isinstance(mode, dict) else None) or {}
        self.thinking_level = string(context.get("effort") or settings.get("reasoning_effort"))
        if model := string(context.get("model")):
            self.model = f"{self.thread.provider}/{model}"

    def _item(self, item: Record) -> list[Entry]:
        if not item["type"].endswith("_output"):
            return to_entries(item)
        code, self.turn.nested_exit_code = self.turn.nested_exit_code, None
        return to_results(item, self.flow.tool_of(string(item.get("call_id"))), code)

    def _event(self, event: Record) -> list[Entry]:
        kind, turn = event["type"], self.turn
        if kind == "token_count":
            # A fork that only refers to its parent's history may first restate the parent's total.
            restated = self.thread.forked and not self.meter.total and turn.id
            usage = self.meter.running_total(event.get("info"))
            return [] if restated and turn.last in ("start", "prompt") else _spent(usage)
        if kind == "item_completed" or kind == "exec_command_end":
            ended = event.get("item", event)
            code = ended.get("exit_code")
            ours = event.get("turn_id") == turn.id and ended.get("source") != "user_shell"
            if isinstance(code, int) and ours and self.flow.awaits_result:
                turn.nested_exit_code = turn.nested_exit_code or code
        elif kind == "task_started" or kind == "turn_started":
            self._start_turn(string(event.get("turn_id")))
        elif kind in ("task_complete", "turn_complete", "turn_aborted", "error"):
            return self._end_turn(kind, event)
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

    def _start_turn(self, id: str) -> None:
        began = _time_in(id)
        copied = self.thread.forked and 0 < began < _time_in(self.thread.id)
        self.inherited = copied and self.thread.delegated
        key = key_of(id) if len(id) >= _UUID_LENGTH else key_of(self.turn.key, id)
        self.turn = Turn(key, id, began if copied else 0)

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
        if self.thread.delegated:
            entry.kind = "prompt"
        if entry.kind == "prompt" and self.flow.led_by_human:
            return
        if turn.id and turn.last != "end":
            entry.queued = entry.queued or turn.prompted or turn.last == "result"
        elif not entry.queued:
            entry.queued = turn.last == "result" and not self.flow.stopped
            if not entry.queued:
                self.turn = Turn(key_of(turn.key, entry.text))
        if entry.queued and not entry.call_id:
            self.flow.mark()  # A rollback counts it as a turn.


def _spent(usage: Usage | None) -> list[Entry]:
    return [Entry("bookkeeping", usage=usage)] if usage else []
