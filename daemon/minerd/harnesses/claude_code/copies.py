"""Fingerprints, by the provider's ids where there are any: some forks rewrite uuids and times."""

from collections import Counter
from dataclasses import dataclass, field

from minerd.harnesses.entry import Entry
from minerd.harnesses.fields import string
from minerd.harnesses.keys import key_of
from minerd.harnesses.records import Record

_UNIQUE_ID_LENGTH = 16


def is_counter(id: str) -> bool:
    """A short id is a gateway's counter, which other sessions use too."""
    return len(id) < _UNIQUE_ID_LENGTH


def is_version_1(record: Record) -> bool:
    return string(record.get("version")).startswith(("0.", "1."))


@dataclass(slots=True)
class Fingerprints:
    """Version 1 gives resumed history new times, so there an entry is known by the last response,
    and a prompt that gets one, by its own."""

    last_response: int = 0
    unanswered: list[tuple[Entry, int]] = field(default_factory=list)  # Each with its content.

    def give(self, entry: Entry, record: Record) -> None:
        if entry.generation:
            ids = (call.id for call in entry.calls)
            entry.fingerprint = key_of(entry.generation, entry.text, entry.thinking, *ids)
            if self.unanswered:
                self._answer(entry.generation)
            if not record.get("isSidechain"):  # Resuming leaves those out.
                self.last_response = entry.generation
            return
        if entry.kind == "result":
            entry.fingerprint = key_of(entry.call_id, is_counter(entry.call_id) and entry.time)
            return
        # Subagents that start together can get the same prompt in the same millisecond. One with
        # a permission mode is the human's, replayed.
        starts = entry.kind == "prompt" and not record.get("parentUuid")
        agent = string(record.get("agentId")) if starts and "permissionMode" not in record else ""
        kind = "human" if entry.kind == "prompt" else entry.kind
        # One dialog can get the same answer to several questions.
        content = key_of(kind, entry.text, entry.about if entry.in_dialog else entry.command, agent)
        entry.fingerprint = key_of(entry.time, content)
        if is_version_1(record):
            if self.last_response:
                repeats = sum(content == other for _, other in self.unanswered)
                entry.fingerprint = key_of(self.last_response, content, repeats)
            self.unanswered.append((entry, content))

    def _answer(self, response: int) -> None:
        answered, self.unanswered = self.unanswered, []
        if self.last_response:
            acts = [each for each in answered if each[0].kind in ("human", "prompt", "assistant")]
            answered = [each for each in acts[-1:] if each[0].kind != "assistant"]
        seen: Counter[int] = Counter()
        for entry, content in answered:
            entry.fingerprint = key_of(content, seen[content], response)
            seen[content] += 1
