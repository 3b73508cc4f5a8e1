"""Reads Claude Code's transcripts. They state no version of the format, only of the program."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from minerd.sessions.claude_code.answers import to_answer, to_retry
from minerd.sessions.claude_code.inputs import said, to_entries
from minerd.sessions.entry import Entry, Header
from minerd.sessions.fields import MISSHAPEN, milliseconds, string
from minerd.sessions.flow import MISSHAPEN_REASON, Flow, elapsed, key_of
from minerd.sessions.records import Parsed, Record
from minerd.sessions.tree import BranchedEarlier

# A shorter id is a gateway's counter, which other sessions use too.
_UNIQUE_ID_LENGTH = 16
_MOST_HELD = 2000
_LINKS_KEPT = 32
_UNKNOWN_LEG = -1
_SKILL_TEXT = "Base directory for this skill:"


def is_record(value: Record) -> bool:
    return isinstance(value.get("type"), str) and (
        "sessionId" in value or "leafUuid" in value or "messageId" in value
    )


def find_header(opening: Sequence[Record]) -> Header | None:
    """There is no header record, so the first message stands in. It ends `opening`."""
    record = opening[-1]
    message, session_id = record.get("message"), string(record.get("sessionId"))
    if record.get("type") not in ("user", "assistant") or not session_id:
        return None
    if not isinstance(message, dict) or "content" not in message:
        return None
    fork = record.get("forkedFrom")
    parent = string(fork.get("sessionId")) if isinstance(fork, dict) else ""
    # A subagent's records bear its parent's id, and so may those that a fork copied.
    return Header(
        harness="claude-code",
        session_id=session_id,
        project=string(record.get("cwd")),
        time=next(filter(None, (milliseconds(each.get("timestamp")) for each in opening)), 0),
        parent=f"{parent or session_id}.jsonl",
    )


@dataclass(slots=True)
class Reader:
    """Holds all that carries over from one record to the next."""

    flow: Flow
    model: str | None = None
    session: str = ""
    thinking_level: str = ""
    command: str = ""  # The slash command whose expansion may come next.
    asked: int = 0  # When the model last got something to answer.
    generation: int = 0
    generation_asked: int = 0
    keeps_attachments: bool = False
    legs: dict[int, int] = field(default_factory=dict)  # By the key of a record's uuid.
    # Entries that a later record completes. Nothing is yielded, and no bookmark made, until then.
    queue: list[tuple[Entry, str]] = field(default_factory=list)
    unanswered: list[Entry] = field(default_factory=list)

    def tail(self) -> "Reader | None":
        if self.queue or self.unanswered:
            return None
        legs = dict(islice(self.legs.items(), max(0, len(self.legs) - _LINKS_KEPT), None))
        return replace(self, flow=self.flow.tail(), legs=legs, queue=[], unanswered=[])

    def entries(self, records: Iterable[tuple[int, Parsed]], fingerprints: bool) -> Iterator[Entry]:
        held: list[Entry] = []
        for line, record in records:
            if isinstance(record, str):
                held.append(Entry("damaged", record))
                self.flow.place(held[-1], line)
            else:
                held += self._read(record, line, fingerprints)
            if len(held) > _MOST_HELD:
                self.queue, self.unanswered = [], []
            if not self.queue and not self.unanswered:
                yield from held
                held.clear()
        yield from held

    def _read(self, record: Record, line: int, fingerprints: bool) -> list[Entry]:
        flow = self.flow
        flow.time = milliseconds(record.get("timestamp")) or flow.time
        try:
            entries = self._convert(record)
        except MISSHAPEN:
            entries = [Entry("damaged", MISSHAPEN_REASON)]
        uuid = string(record.get("uuid"))
        if record.get("isSidechain"):
            entries = [self._delegated(entry) for entry in entries]
        link = key_of(uuid) if uuid else 0
        twin = self._twin(link, entries[0])
        leg = self._parent_leg(record, entries[0]) if link and twin is None else None
        for entry in entries:
            entry.id = uuid
            if twin is not None:
                flow.place_in(twin, entry, line)
            else:
                flow.place(entry, line)
            if entry.kind != "bookkeeping" and entry.kind != "damaged":
                self._measure(entry, record)
                if fingerprints:
                    self._fingerprint(entry, record)
        if link and twin is None and not _is_reused(record, entries[0]):
            self.legs[link] = flow.leg if leg is None else leg
        return entries

    def _convert(self, record: Record) -> list[Entry]:
        kind = record.get("type")
        if kind == "assistant":
            return [to_answer(record)]
        if kind == "user":
            if isinstance(thinking := record.get("thinkingMetadata"), dict):
                self.thinking_level = string(thinking.get("level"))
            return to_entries(record)
        if kind == "system" and record.get("subtype") == "api_error":
            return [to_retry(record)]
        if kind == "system" and record.get("subtype") == "local_command":
            return [Entry("note", said(string(record.get("content")), record)[0].text)]
        if kind == "attachment":
            self.keeps_attachments = True
            attachment = record["attachment"]
            if attachment.get("type") == "queued_command":
                entries = said(attachment["prompt"], attachment)
                entries[-1].queued = True
                return entries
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
            self.queue.clear()  # Taken back into the editor.
        elif self.queue:
            texts = [each for _, each in self.queue]
            earlier, text = self.queue.pop(texts.index(text) if text in texts else 0)
            prompt = said(text, {})[-1]
            if operation == "remove" and prompt.kind == "human" and earlier.cycle:
                earlier.kind, earlier.text, earlier.queued = "human", prompt.text, True
                earlier.fingerprint = key_of(earlier.time, "human", prompt.text)

    def _delegated(self, entry: Entry) -> Entry:
        """The human reaches a subagent only through a tool's dialog. Version 1 wrote subagents
        into the parent's file, which has a record of its own for an interruption."""
        if entry.kind == "human" and not entry.call_id:
            entry.kind = "prompt"
        elif entry.kind == "assistant" and entry.outcome == "aborted" and self.flow.led_by_human:
            return Entry("bookkeeping")
        return entry

    def _twin(self, link: int, entry: Entry) -> int | None:
        """The leg of a record that is written a second time, as it is after a compaction."""
        flow = self.flow
        if entry.kind == "bookkeeping" or not link:
            return None
        leg = self.legs.get(link)
        is_old = flow.time < flow.cycle_start + (entry.kind in ("human", "prompt"))
        if flow.resumed and is_old:
            raise BranchedEarlier
        return leg if is_old else None

    def _parent_leg(self, record: Record, entry: Entry) -> int | None:
        """Only a prompt can start a branch: parallel calls and their results make forks too."""
        flow, parent = self.flow, string(record.get("parentUuid"))
        if entry.kind in ("assistant", "result", "summary") or record.get("isSidechain"):
            return None
        # A lost parent is bridged. After a resume, it may only have been left behind.
        leg = self.legs.get(key_of(parent), _UNKNOWN_LEG if flow.resumed else flow.leg)
        if entry.kind != "human" or entry.queued:
            return leg if parent else None
        self.queue.clear()
        if not parent:
            same = self.session == record.get("sessionId")
            leg = 0 if same and "parentUuid" in record else flow.leg
        self.session = string(record.get("sessionId"))
        if leg != flow.leg:
            flow.rewind(leg)
        return None

    def _measure(self, entry: Entry, record: Record) -> None:
        if entry.kind == "assistant" and entry.outcome == "ok":
            id = string(record["message"].get("id"))
            salt = (record.get("requestId"), entry.cycle_start) if _is_counter(id) else ()
            entry.generation = key_of(id or entry.id or entry.time, *salt)
            if entry.generation != self.generation:
                self.generation, self.generation_asked = entry.generation, self.asked
            entry.duration = elapsed(self.generation_asked, entry.time)
            entry.thinking_level = entry.thinking_level or self.thinking_level
            self.model, self.command = entry.model, ""
        elif entry.kind == "assistant":
            entry.model = self.model
        elif entry.kind == "note" and entry.text.startswith(_SKILL_TEXT):
            entry.skill, self.command = self.command, ""
        elif entry.kind == "human" or entry.kind == "prompt":
            self.command, entry.command = entry.command, ""
        if not entry.generation:
            self.asked = max(self.asked, entry.time)

    def _fingerprint(self, entry: Entry, record: Record) -> None:
        """By the provider's ids where there are any, since some forks rewrite uuids and times."""
        if entry.generation:
            ids = (call.id for call in entry.calls)
            entry.fingerprint = key_of(entry.generation, entry.text, entry.thinking, *ids)
            seen: Counter[int] = Counter()
            for earlier in self.unanswered:
                content = key_of(entry.generation, earlier.kind, earlier.text, earlier.command)
                earlier.fingerprint = key_of(content, seen[content])
                seen[content] += 1
            self.unanswered = []
        elif entry.kind == "result":
            entry.fingerprint = key_of(entry.call_id, _is_counter(entry.call_id) and entry.time)
        else:
            # Subagents that start together can get the same prompt in the same millisecond.
            agent = "" if "permissionMode" in record else string(record.get("agentId"))
            kind = "human" if entry.kind == "prompt" else entry.kind
            entry.fingerprint = key_of(entry.time, kind, entry.text + entry.command + agent)
            # Version 1 gives resumed history new times, so a prompt is known by its answer.
            if _is_version_1(record):
                self.unanswered.append(entry)


def _is_counter(id: str) -> bool:
    return len(id) < _UNIQUE_ID_LENGTH


def _is_version_1(record: Record) -> bool:
    return string(record.get("version")).startswith(("0.", "1."))


def _is_reused(record: Record, entry: Entry) -> bool:
    """Version 1 puts one and the same caveat before every local command of a session."""
    return entry.kind == "bookkeeping" and record.get("type") == "user" and _is_version_1(record)
