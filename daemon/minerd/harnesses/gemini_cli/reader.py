"""Turns Gemini CLI's messages into entries."""

from collections.abc import Iterable, Iterator

from minerd.harnesses.entry import Entry, Header, TokenUsage
from minerd.harnesses.fields import (
    count,
    milliseconds,
    required_text,
    string,
)
from minerd.harnesses.flow import Flow, elapsed, stop
from minerd.harnesses.gemini_cli.log import COMPACTED, replayed
from minerd.harnesses.gemini_cli.prompts import prompt_entries, texts_of
from minerd.harnesses.gemini_cli.results import result_entries
from minerd.harnesses.keys import key_of
from minerd.harnesses.records import Parsed, Record
from minerd.harnesses.tool_names import Tools, tool_call

_TOOLS: Tools = {
    "run_shell_command": "shell",
    "read_file": "read",
    "replace": "edit",
    "write_file": "write",
    "activate_skill": "skill",
}
_CANCELLED = ("Request cancelled.", "User cancelled the request.")
# Gemini CLI sends this when it finds that the model has stopped too soon.
_NUDGE, _NUDGE_MILLISECONDS = "Please continue.", 5000
_LAST_CALL = "complete_task"  # A subagent ends with it.


class GeminiReader:
    def __init__(self, header: Header) -> None:
        self._flow, self._is_subagent = Flow(header.time), bool(header.started_by)
        self._model: str | None = None
        # By a prompt's id, the leg before it and how many turns had been answered by then.
        self._before: dict[str, tuple[int, int]] = {}
        self._answered = 0

    def entries(self, records: Iterable[tuple[int, Parsed]], fingerprints: bool) -> Iterator[Entry]:
        return self._flow.follow(replayed(records), self._read)

    def _read(self, message: Record) -> list[Entry]:
        if "$rewindTo" in message:
            self._rewind(string(message["$rewindTo"]))
            return []
        if not message:
            return []
        time = milliseconds(message["timestamp"])
        entries = self._entries_of(message, time)
        for number, entry in enumerate(entries):
            entry.time = entry.time or (entries[number - 1].time if number else time)
            entry.fingerprint = key_of("gemini-cli", message["id"], time, number)
        return entries

    def _rewind(self, id: str) -> None:
        """Gemini CLI also takes back a prompt that failed. Only the human takes back an answer."""
        leg, answered = self._before.get(id, (0, self._answered))
        if answered < self._answered:
            self._flow.rewind(leg)

    def _entries_of(self, message: Record, time: int) -> list[Entry]:
        kind = message["type"]
        if kind == "gemini":
            return self._answer(message, time)
        if kind == "user":
            self._before[message["id"]] = self._flow.leg, self._answered
            entries = prompt_entries(message)
            for entry in (each for each in entries if each.kind == "human"):
                if entry.text == _NUDGE and time - self._flow.time < _NUDGE_MILLISECONDS:
                    entry.kind = "note"
                elif self._is_subagent:
                    entry.kind = "prompt"
            return entries
        text = "\n".join(texts_of(message.get("content")))
        if kind == COMPACTED:
            return [Entry("summary", text)]
        if kind == "info" and text.startswith(_CANCELLED):
            return [stop()]
        if kind == "error" and text.startswith("[API Error"):
            error = text.removeprefix("[API Error: ").removesuffix("]")
            return [
                Entry(
                    "assistant", outcome="error", model=self._model, error=error, settles="failed"
                )
            ]
        return []

    def _answer(self, message: Record, time: int) -> list[Entry]:
        if model := string(message.get("model")):
            self._model = f"google/{model}"
        text = "".join(texts_of(message.get("content")))
        answer = Entry("assistant", text, "ok", self._model, usage=_usage(message.get("tokens")))
        thoughts = message.get("thoughts") or ()
        answer.thinking = "\n\n".join(
            f"{t.get('subject')}: {t.get('description')}" for t in thoughts
        )
        answer.duration, made = elapsed(self._flow.time, time), message.get("toolCalls") or ()
        answer.calls = [
            tool_call(string(call["id"]), required_text(call["name"]), call.get("args"), _TOOLS)
            for call in made
        ]
        results = [
            e for pair in zip(answer.calls, made, strict=True) for e in result_entries(*pair)
        ]
        if not made or (results and answer.calls[-1].name == _LAST_CALL):
            [answer, *results][-1].settles = "completed"
            self._answered += 1
        return [answer, *results]

    def abandoned(self) -> list[tuple[int, int]]:
        return self._flow.abandoned()

    def for_resuming(self) -> None:
        """What is appended may change the last messages."""
        return


def _usage(tokens: Record | None) -> TokenUsage | None:
    """Its input includes what was cached, and its output leaves out the thoughts."""
    if not tokens:
        return None
    sent, cached, tool, output, thoughts = (
        count(tokens.get(name)) for name in ("input", "cached", "tool", "output", "thoughts")
    )
    return TokenUsage(max(0, sent - cached) + tool, output + thoughts, cached, 0, None)
