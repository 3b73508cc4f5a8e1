"""Reads Pi formats 1 to 3. The older ones are migrated as they pass, never on disk."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from xxhash import xxh3_64_intdigest

from minerd.harnesses.entry import Entry, Header, ToolCall
from minerd.harnesses.fields import MISSHAPEN, MISSHAPEN_REASON, milliseconds, string
from minerd.harnesses.keys import key_of
from minerd.harnesses.moments import Moments, script_moment
from minerd.harnesses.pi.messages import script_results, set_prefixes_apart, to_entry
from minerd.harnesses.pi.questions import QUESTION_TOOL, answers
from minerd.harnesses.pi.skills import listed_skills, skill_at
from minerd.harnesses.records import Parsed, Record
from minerd.harnesses.tree import Tree

_VERSIONS = (1, 2, 3)
_RESULT_START = 200


def is_record(value: Record) -> bool:
    return isinstance(value.get("type"), str) and "timestamp" in value


def is_message(value: Record) -> bool:
    message = value.get("message")
    return value.get("type") == "message" and isinstance(message, dict) and "role" in message


def find_header(opening: Sequence[Record]) -> Header | None:
    """The header among a file's first records. Forks of Pi put a title above it."""
    for record in opening:
        if is_message(record):
            break
        if record.get("type") == "session" and isinstance(record.get("id"), str):
            version = record.get("version", 1)
            parent = string(record.get("parentSession") or record.get("branchedFrom"))
            return Header(
                harness="pi",
                session_id=record["id"],
                project=string(record.get("cwd")),
                time=milliseconds(record.get("timestamp")),
                parent=parent.replace("\\", "/").rpartition("/")[2] or None,
                unsupported=None if version in _VERSIONS else f"Pi format {version!r:.20}",
            )
    return None


@dataclass(slots=True)
class PiReader:
    """Holds all that carries over from one record to the next."""

    time: int
    delegated: bool  # Every prompt comes from a parent agent.
    count: int = 0
    tree: Tree = field(default_factory=Tree)
    cwd: str = ""
    skills: dict[str, str] = field(default_factory=dict)
    thinking_level: str = ""
    failed: bool = False  # The entry before is a failed answer.
    moments: Moments = field(default_factory=Moments)

    def for_resuming(self) -> "PiReader":
        return replace(self, tree=self.tree.for_resuming(), moments=self.moments.copy())

    def abandoned(self) -> list[tuple[int, int]]:
        return self.tree.abandoned()

    def entries(self, records: Iterable[tuple[int, Parsed]], fingerprints: bool) -> Iterator[Entry]:
        for line, record in records:
            if isinstance(record, str):
                entries = [Entry("damaged", record, time=self.time)]
            else:
                entries = self._read(record, fingerprints)
            for entry in entries:
                entry.index, entry.line = self.count, line
                self.count += 1
                yield entry

    def _read(self, record: Record, fingerprints: bool) -> list[Entry]:
        self.time = milliseconds(record.get("timestamp")) or _sent(record) or self.time
        try:
            entry = to_entry(record)
        except MISSHAPEN:
            entry = Entry("damaged", MISSHAPEN_REASON)
        entry.index, entry.time = self.count, self.time
        kind = record.get("type")
        if kind == "session":
            self.cwd = string(record.get("cwd"))
            self.thinking_level = string(record.get("thinkingLevel"))
            self.tree.restart(entry)
            return [entry]
        if kind == "session_init":  # oh-my-pi opens a subagent's session with it.
            self.delegated = True
        elif kind == "thinking_level_change":
            self.thinking_level = string(record.get("thinkingLevel"))
        elif entry.kind == "system" and (skills := listed_skills(entry.text)):
            self.skills = self.skills | skills
        elif entry.kind == "assistant":
            entry.thinking_level = entry.thinking_level or self.thinking_level
            for call in entry.calls:
                self._name_skill(call)
        sent = 0
        if entry.kind == "human" or entry.kind == "prompt":
            sent = _sent(record)
            if self.delegated:
                entry.kind = "prompt"
        if fingerprints and (entry.usage or entry.kind not in ("bookkeeping", "damaged")):
            entry.fingerprint = _fingerprint(record, entry)
            if entry.kind == "assistant" or entry.kind == "result" or entry.usage:
                entry.moment = self.moments.of(entry.time, entry.fingerprint)
        id = string(record.get("id")) if "parentId" in record else ""
        # Pi drops a failed answer from the context before it tries again.
        retries, self.failed = self.failed and kind == "context_edit", entry.settles == "failed"
        parent = string(record.get("parentId")) or None
        entries = [entry]
        if entry.kind == "human":
            set_prefixes_apart(entry)
        elif entry.kind == "result":
            entries = self._with_inner(entry, record["message"])
        self.tree.add(entry, id or None, parent, sent, retries=retries, entries=len(entries))
        for each in entries:
            each.cycle, each.cycle_start = entry.cycle, entry.cycle_start
        return entries

    def _name_skill(self, call: ToolCall) -> None:
        if call.action == "read":
            call.skill = skill_at(call.target, self.cwd, self.skills)

    def _with_inner(self, result: Entry, message: Record) -> list[Entry]:
        """The calls that the tool made, its result, and what the human answered in its dialog."""
        made = script_results(nested, result) if (nested := message.get("nestedCalls")) else []
        asks = result.tool and result.outcome == "ok" and QUESTION_TOOL.fullmatch(result.tool)
        said = answers(message.get("details")) if asks else []
        for position, entry in enumerate(made + said):
            entry.time = self.time
            if entry.script_call:
                self._name_skill(entry.script_call)
            if result.fingerprint:
                entry.fingerprint = key_of(result.fingerprint, position)
                entry.moment = script_moment(self.time, entry.call_id) if entry.script_call else 0
        return [*made, result, *said]


def _fingerprint(record: Record, entry: Entry) -> int:
    """It is made from the entry as read, which no migration, fork or reformatting changes."""
    text, details = entry.text, ""
    if entry.kind == "result":
        # Results are most of a history, and their call's id and time already tell them apart.
        text, details = text[:_RESULT_START], f"{entry.call_id} {len(text)} {entry.outcome}"
    elif entry.kind == "assistant":
        details = f"{entry.model} {entry.outcome} {entry.error} {len(entry.thinking)}"
        for call in entry.calls:
            details += f"\0{call.id} {call.name} {call.target}"
    elif entry.kind == "shell":
        details = entry.command
    elif entry.kind == "human" or entry.kind == "prompt":
        details = f"{_sent(record)} {entry.images}"
    kind = "human" if entry.kind == "prompt" else entry.kind  # That depends on where a file lies.
    tokens = entry.usage and entry.usage.input + entry.usage.output
    return xxh3_64_intdigest(f"{kind} {tokens} {details}\0{text}".encode(), entry.time)


def _sent(record: Record) -> int:
    """When the message was begun. The record's own time is when it was stored."""
    message = record.get("message")
    return milliseconds(message.get("timestamp")) if isinstance(message, dict) else 0
