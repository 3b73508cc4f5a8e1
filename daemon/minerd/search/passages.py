"""What the index keeps of an entry: what was said, commands, paths and errors, all redacted."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from minerd.cut import call_text
from minerd.cut.call_text import Scrub
from minerd.cut.speaker.own_words import take_apart
from minerd.cut.speaker.pastes import pasted_parts
from minerd.cut.speaker.wrappers import wrapped_parts
from minerd.cut.text import error_lines, gap_mark, shorten, shorten_line, shorten_output
from minerd.harnesses.entry import Entry, ToolCall
from minerd.harnesses.imported import Imported

_LONGEST_MESSAGE = 1_000_000
_LONGEST_OTHER = 4000
_ERROR_LINES = 5
# An earlier search would be a hit for its own words.
_OWN_COMMAND = re.compile(r"(?:^|[;&|(/\n])\s*miner search\s")
_OWN_TOOLS = ("miner_search", "miner_read")

Stretches = Sequence[Sequence[int]]


class Kind(IntEnum):
    """The index stores these numbers."""

    PROMPT = 0
    REPLY = 1
    COMMAND = 2
    TYPED_COMMAND = 3  # The human ran it.
    FILE = 4
    CALL = 5
    ERROR = 6
    NOTE = 7  # A prompt that a parent agent or a program wrote.


class Passage(NamedTuple):
    kind: int
    text: str
    pasted: Stretches | None  # With None they are still to be found.
    line: int
    time: int
    cycle: int
    cycle_start: int
    fingerprint: int  # Copies have the same. It is 0 where none can be told.
    imported: bool

    def pastes(self) -> Stretches:
        """Few prompts are ever a hit, and to look at all would slow the build by a tenth."""
        return pasted_parts(self.text, "") if self.pasted is None else self.pasted


class PassageMaker:
    """It is given a session's entries in order."""

    def __init__(self, scrub: Scrub) -> None:
        self._scrub = scrub
        self._quiet_calls: dict[str, None] = {}  # In what they return, an error is only a word.

    def of(self, entry: Entry) -> Iterator[Passage]:
        for position, (kind, text, pasted) in enumerate(self._texts(entry)):
            if not text or text.isspace():
                continue
            name = b"%d %d" % (entry.fingerprint, position)
            fingerprint = entry.fingerprint and xxh3_64_intdigest(name) >> 1
            place = entry.line, entry.time, entry.cycle, entry.cycle_start
            yield Passage(int(kind), text, pasted, *place, fingerprint, type(entry) is Imported)

    def _texts(self, entry: Entry) -> Iterator[tuple[Kind, str, Stretches | None]]:
        scrub = self._scrub
        if entry.kind == "human":
            yield from self._prompt(entry)
        elif entry.kind == "prompt":
            yield Kind.NOTE, _short(scrub(entry.text)), []
        elif entry.kind == "assistant":
            if entry.text:
                yield Kind.REPLY, scrub(entry.text)[:_LONGEST_MESSAGE], []
            if entry.error and entry.outcome == "error":
                yield Kind.ERROR, _short(scrub(entry.error)), []
            yield from ((*self._call(call), []) for call in entry.calls)
        elif entry.kind == "result" or entry.kind == "shell":
            if entry.command and not _OWN_COMMAND.search(entry.command):
                yield Kind.TYPED_COMMAND, _short(scrub(entry.command)), []
            if entry.script_call:
                yield *self._call(entry.script_call), []
            yield Kind.ERROR, self._errors(entry), []

    def _prompt(self, entry: Entry) -> Iterator[tuple[Kind, str, Stretches | None]]:
        if entry.pasted or wrapped_parts(entry.text):
            prompt, text, pasted = take_apart(entry, self._scrub, (), ""), "", []
            for start, end in prompt.spans:  # The cut's marks around a paste would be words here.
                if (start, end) in prompt.pasted:
                    pasted.append([len(text), len(text) + end - start])
                text += prompt.text[start:end]
            yield Kind.PROMPT, text[:_LONGEST_MESSAGE], pasted
        else:
            yield Kind.PROMPT, self._scrub(entry.text)[:_LONGEST_MESSAGE], None
        if entry.about:
            yield Kind.NOTE, _short(self._scrub(entry.about)), []

    def _call(self, call: ToolCall) -> tuple[Kind, str]:
        is_own = call.name.endswith(_OWN_TOOLS) or (
            call.action == "shell" and _OWN_COMMAND.search(call.target)
        )
        if is_own or call.action not in ("shell", "other"):
            self._quiet_calls[call.id] = None
        if is_own:
            return Kind.CALL, ""
        if call.action == "shell":
            return Kind.COMMAND, _short(self._scrub(call.target))
        if call.action == "other":
            asked = call_text.call_line(call, self._scrub, None).asked.replace("\\n", " ")
            return Kind.CALL, _short(f"{self._scrub(call.name)} {asked}")
        return Kind.FILE, _short(f"{call.action} {self._scrub(call.target)}")

    def _errors(self, result: Entry) -> str:
        call = result.script_call.id if result.script_call else result.call_id
        is_quiet = self._quiet_calls.pop(call, True) is None
        if result.outcome == "error":
            return gap_mark().sub("…", shorten_output(self._scrub(result.text).strip()))
        if is_quiet or not error_lines(result.text, 1):
            return ""
        lines = error_lines(self._scrub(result.text), _ERROR_LINES)
        return gap_mark().sub("…", "\n".join(map(shorten_line, lines)))


def _short(text: str, limit: int = _LONGEST_OTHER) -> str:
    return shorten(text.strip(), limit, lambda _size: "…")
