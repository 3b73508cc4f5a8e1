"""Turns a session's entries into passages, at a level of detail."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from minerd.cut import call_text, phrases
from minerd.cut.call_text import Scrub
from minerd.cut.passage import Follows, Passage, PassageKind, SessionRef, Span, Speaker
from minerd.cut.secrets.redact import redact
from minerd.cut.speaker.own_words import take_apart
from minerd.cut.text import clean, gap_mark, left_out, shorten, size, spans_between
from minerd.harnesses.entry import Entry, ToolCall
from minerd_protocol._detail import Detail
from minerd_protocol._wording.formats import plural

_CALL_CHARACTERS = 200
_FAILED_CALL_CHARACTERS = 800
_NOTE_CHARACTERS = 600
_MOST_HELD_BACK = 2000
_MOST_WAITING = 200
_EDITS_COMPARED = 4
_LONGEST_SILENCE_AT_WORK = 3_600_000
_WITH_SPANS = ("message", "call", "provider-error")


def scrubber(redacting: bool) -> Scrub:
    return (lambda text: redact(clean(text))) if redacting else clean


class Renderer:
    """It is given the entries to be shown, in order, and leaves them as they are.

    `take` hands over the passages that can no longer change.
    """

    def __init__(
        self,
        session: SessionRef,
        detail: Detail,
        scrub: Scrub,
        templates: Iterable[int] = (),
    ) -> None:
        self._session = session
        self._templates = frozenset(templates)
        self._templates_shown: set[str] = set()
        self._detail = detail
        self._scrub = scrub
        self._scrub_name = lru_cache(256)(self._scrub)  # Models, tools and paths recur.
        self._passages: list[Passage] = []
        # The last edit gets an excerpt if the human speaks next, so what follows it is held back.
        self._last_edit: tuple[Passage, ToolCall] | None = None
        self._ready = 0
        self._waiting: list[tuple[ToolCall, Entry, bool]] = []
        self._running: dict[str, ToolCall] = {}  # The keys are handles that calls wait on.
        self._follows: Follows = "start"
        self._prompter: Speaker = "human"
        self._model: str | None = None
        self._abandoned = False
        self._time = 0  # The last entry's.
        self._illustrated: Entry | None = None  # The last entry whose images were marked.
        self._last_call = self._last_words = ""
        self._spoke_last = False
        self._edits: deque[tuple[int, ToolCall]] = deque(maxlen=_EDITS_COMPARED)

    def add(self, entry: Entry, abandoned: bool) -> None:
        if self._abandoned and not abandoned:
            self._follows = "rewind"
        self._abandoned = abandoned
        silence, self._time = entry.time - self._time, entry.time
        if entry.kind == "assistant":
            self._assistant(entry)
        elif entry.kind == "result":
            self._result(entry)
        elif entry.kind == "human" or entry.kind == "prompt":
            self._prompt(self._after_silence(entry, silence))
        elif self._detail != "conversation":
            self._aside(entry)

    def skip(self, entry: Entry) -> None:
        """Note an entry that is shown elsewhere or not at all, as context for the next prompt."""
        self._time = entry.time
        if entry.kind == "assistant":
            self._follows = _state_after(entry)
        elif entry.kind == "human" or entry.kind == "prompt":
            self._hear(entry)
            self._last_edit = None
            self._last_call = self._last_words = ""

    def take(self, *, finished: bool = False) -> list[Passage]:
        if finished:
            self._close_calls()
        elif len(self._passages) > _MOST_HELD_BACK:
            self._add_excerpt()  # One excerpt too many is better than holding an endless cycle.
        count = self._ready if self._last_edit and not finished else len(self._passages)
        ready = self._passages[:count]
        del self._passages[:count]
        self._ready = 0
        return ready

    def _after_silence(self, prompt: Entry, silence: int) -> Entry:
        """A turn that died, as in a crash, leaves no mark. The agent is not at work on it."""
        if prompt.queued and silence > _LONGEST_SILENCE_AT_WORK:
            prompt = replace(prompt, queued=False)
        if not prompt.queued and self._follows == "work":
            self._follows = "error"
        return prompt

    def _add_excerpt(self) -> None:
        if self._last_edit:
            edit, call = self._last_edit
            edit.text = f"{edit.text}\n{call_text.edit_excerpt(call, self._scrub)}".rstrip()
        self._last_edit = None

    def _emit(
        self, entry: Entry, speaker: Speaker, kind: PassageKind, text: str, own: Span | None = None
    ) -> Passage:
        """`own` is the part of the text that the session wrote, if it did not write all of it."""
        # An entry can give several passages. Its images are marked on the first.
        images = 0 if entry is self._illustrated else entry.images
        if images:
            self._illustrated, text = entry, text.lstrip()
        spans = None
        if kind in _WITH_SPANS and (own or images or gap_mark().search(text)):
            spans = spans_between(gap_mark(), text, *(own or (0, len(text))))
        if images:
            text = f"{text}\n{phrases.IMAGES.format(plural(images, 'image'))}".lstrip()
        passage = Passage(
            text,
            self._session,
            speaker,
            kind,
            entry.index,
            entry.line,
            entry.cycle,
            entry.time,
            self._abandoned,
            self._model,
        )
        passage.images, passage.spans = images, spans
        if kind != "call":
            passage.before = self._last_action(provoking=speaker == "human")
        self._passages.append(passage)
        return passage

    def _last_action(self, *, provoking: bool) -> str | None:
        """The human reacts to what came last, which is a call only if the agent was cut short."""
        if self._last_call and not (provoking and self._spoke_last):
            return shorten(self._last_call, _CALL_CHARACTERS)
        if self._last_words:
            return f"said: {' '.join(shorten(self._last_words, _CALL_CHARACTERS).split())}"
        return None

    def _brief(self, text: str) -> str:
        return self._short(self._scrub(text).strip())

    def _short(self, text: str) -> str:
        return text if self._detail == "full" else shorten(text, _NOTE_CHARACTERS)

    def _hear(self, prompt: Entry) -> Speaker:
        speaker: Speaker = "human" if prompt.kind == "human" else "harness"
        self._close_calls(spread=not prompt.queued)
        if not prompt.in_dialog:  # A reply in a tool's dialog does not take the session over.
            self._prompter = speaker
        return speaker

    def _prompt(self, entry: Entry) -> None:
        if self._hear(entry) == "human":
            self._add_excerpt()
            passage = self._human(entry)
        else:
            self._last_edit = None
            passage = self._emit(entry, "harness", "message", self._brief(entry.text))
        interrupted = self._follows == "interruption"
        passage.follows = "work" if entry.queued and not interrupted else self._follows
        self._follows = "work"
        if not entry.queued:
            self._last_call = self._last_words = ""
        if entry.injected and self._detail != "conversation":
            self._emit(entry, "harness", "note", self._brief(entry.injected))

    def _human(self, entry: Entry) -> Passage:
        prompt = take_apart(entry, self._scrub, self._templates, self._last_words)
        if not (prompt.text or entry.images) and prompt.wrappers:
            return self._emit(entry, "harness", "message", self._short("\n".join(prompt.wrappers)))
        if entry.about:
            self._emit(replace(entry, images=0), "harness", "note", self._brief(entry.about))
        passage = self._emit(entry, "human", "choice" if entry.picked else "message", prompt.text)
        if prompt.pasted or prompt.templates:
            passage.spans, passage.pasted = prompt.spans, prompt.pasted or None
        if template := "\n".join(prompt.templates):
            # The human may have written it once, so no detail level hides it.
            is_new = template not in self._templates_shown
            self._templates_shown.add(template)
            self._emit(entry, "harness", "template", template if is_new else self._short(template))
        if prompt.wrappers and self._detail != "conversation":
            self._emit(entry, "harness", "note", self._short("\n".join(prompt.wrappers)))
        return passage

    def _assistant(self, entry: Entry) -> None:
        self._close_calls(spread=False)
        self._model = entry.model and self._scrub_name(entry.model)
        self._follows = _state_after(entry)
        if self._detail == "full" and entry.thinking.strip():
            self._emit(entry, "assistant", "thinking", self._scrub(entry.thinking).strip())
        if text := entry.text.strip():
            self._last_words = self._emit(entry, "assistant", "message", self._scrub(text)).text
            self._spoke_last = True
        if self._detail != "conversation":
            self._waiting += [(call, entry, self._abandoned) for call in entry.calls]
        if entry.outcome == "aborted":
            # After one call is rejected, the results of the others are still to come.
            self._close_calls(spread=not entry.stops_one_call)
            text = phrases.INTERRUPTED if self._prompter == "human" else "[interrupted]"
            self._emit(entry, self._prompter, "interruption", text).outcome = "aborted"
        elif entry.outcome == "error" and self._detail != "conversation":
            self._close_calls(spread=False)
            said = self._brief(entry.error)
            text, own = (said, None) if said else (phrases.SILENT_PROVIDER, (0, 0))
            self._emit(entry, "harness", "provider-error", text, own).outcome = "error"

    def _result(self, entry: Entry) -> None:
        if self._detail == "conversation":
            return
        if entry.script_call:
            self._call(entry.script_call, entry)
            return
        for position, (call, caller, _) in enumerate(self._waiting):
            if call.id == entry.call_id:
                del self._waiting[position]
                started = self._awaited(call, entry)
                if started or not _says_nothing(call, entry):
                    passage = self._call(started or call, entry, waits=started is not None)
                    passage.call_entry = caller.index
                return
        self._call(ToolCall(entry.call_id, entry.tool or "tool", "other", {}), entry)

    def _awaited(self, call: ToolCall, result: Entry) -> ToolCall | None:
        """The command that the call only waits for, if any. The call holds that command's outcome,
        and so is shown as that command."""
        started = self._running.pop(call.target, None) if call.action == "other" else None
        if result.running_as:
            self._running.setdefault(result.running_as, started or call)
        return started if started and started.action == "shell" else None

    def _call(self, call: ToolCall, result: Entry, *, waits: bool = False) -> Passage:
        failed = result.outcome == "error"
        if self._detail == "full":
            limit = None
            changes = call_text.changed_lines(call, self._scrub)
            output, mark = self._scrub(result.text).rstrip(), ""
        else:
            limit = _FAILED_CALL_CHARACTERS if failed else _CALL_CHARACTERS
            changes = ""
            output, mark = call_text.brief_result(call, result, self._scrub)
        line = call_text.call_line(call, self._scrub, limit, waits=waits)
        text = _lines(line.text, changes, output)
        own = len(text) - len(output), len(text)
        passage = self._emit(result, "tool", "call", _lines(text, mark), own)
        if call.action == "shell":
            passage.command, passage.waits = call_text.for_ledger(line.asked, limit), waits
        elif call.action == "other" and failed:
            passage.arguments = call_text.for_ledger(line.asked, limit)
        passage.outcome, passage.exit_code = result.outcome, result.exit_code
        passage.action, passage.partial = call.action, call.action == "read" and bool(call.extent)
        # A read that never ran did nothing that anyone could react to.
        if result.outcome != "unanswered" or call.action != "read":
            self._last_call, self._spoke_last = line.text, False
        passage.tool = self._scrub_name(call.name)
        if call.action in ("read", "edit", "write"):
            passage.target = self._scrub_name(call.target)
        if call.action == "edit" and result.outcome == "ok":
            earlier = (edit for cycle, edit in self._edits if cycle == result.cycle)
            passage.revises = any(call_text.revises(call, edit) for edit in earlier)
            self._edits.append((result.cycle, call))
        if call.changes and result.outcome == "ok" and self._detail == "standard":
            self._last_edit = passage, call
            self._ready = len(self._passages) - 1
        return passage

    def _close_calls(self, *, spread: bool = True) -> None:
        """`spread` includes the calls of a response that is spread over several entries. Its later
        entries, and a subagent's, can come before their results."""
        waiting, self._waiting = self._waiting, []
        for call, caller, abandoned in waiting:
            if caller.generation and not spread and len(waiting) < _MOST_WAITING:
                self._waiting.append((call, caller, abandoned))
                continue
            absent = Entry("result", outcome="unanswered", index=caller.index, line=caller.line)
            absent.cycle, absent.time = caller.cycle, caller.time
            passage = self._call(call, absent)
            passage.speaker, passage.abandoned = "assistant", abandoned

    def _aside(self, entry: Entry) -> None:
        full = self._detail == "full"
        if entry.kind == "shell":
            if entry.command:  # The output can be an entry of its own.
                self._emit(
                    entry, "human", "shell", phrases.SHELL_PROMPT + self._scrub(entry.command)
                )
            call = ToolCall("", "shell", "shell", {})
            if full:
                output = self._scrub(entry.text)
            else:
                output = _lines(*call_text.brief_result(call, entry, self._scrub))
            if output:
                passage = self._emit(entry, "tool", "shell", output.rstrip())
                passage.outcome, passage.exit_code = entry.outcome, entry.exit_code
        elif entry.kind == "summary" and not (full and entry.text):
            mark = f" {left_out(size(entry.text))}" if entry.text else ""
            self._emit(
                entry, "harness", "note", f"Earlier context was replaced by a summary.{mark}"
            )
        elif (entry.kind != "system" or full) and (text := self._brief(entry.text)):
            self._emit(entry, "harness", "note", text)


def _says_nothing(call: ToolCall, result: Entry) -> bool:
    """A script is so if the calls within it have all that it asked and all that it printed."""
    said = call.arguments or call.target or result.text or result.images
    return call.action == "other" and result.outcome == "ok" and not said


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _state_after(answer: Entry) -> Follows:
    if answer.outcome == "aborted":
        return "interruption"
    if answer.outcome == "error":
        return "error"
    return "work" if answer.calls else "answer"
