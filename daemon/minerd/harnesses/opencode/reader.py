"""Turns OpenCode's messages into entries."""

import re
from collections.abc import Iterable, Iterator

from minerd.harnesses.entry import Entry, Header, TokenUsage
from minerd.harnesses.fields import (
    MISSHAPEN,
    count,
    dollars,
    milliseconds,
    required_text,
    string,
)
from minerd.harnesses.flow import Flow, elapsed, stop
from minerd.harnesses.keys import key_of
from minerd.harnesses.opencode.messages import RAN_BY_USER, in_second_form
from minerd.harnesses.opencode.results import result_entries
from minerd.harnesses.records import Parsed, Record
from minerd.harnesses.session import Unusable
from minerd.harnesses.tool_names import Tools, tool_call

_TOOLS: Tools = {
    "bash": "shell",
    "shell": "shell",
    "read": "read",
    "edit": "edit",
    "write": "write",
    "apply_patch": "patch",
    "patch": "patch",
    "skill": "skill",
}
# `opencode run` puts quotation marks round an argument that has a space. A newline may follow.
_QUOTED_ARGUMENT = re.compile(r'"((?:[^"\\]|\\.)*+)"\n?', re.S)


def header_of(info: object) -> Header:
    """Raises Unusable."""
    try:
        assert isinstance(info, dict)
        folder = info.get("directory") or (info.get("location") or {}).get("directory")
        time, parent = milliseconds(info["time"]["created"]), string(info.get("parentID"))
        return Header("opencode", string(info["id"]), string(folder), time, started_by=parent)
    except (AssertionError, *MISSHAPEN):
        raise Unusable("its session has no id or no time") from None


class OpenCodeReader:
    def __init__(self, header: Header) -> None:
        self._flow, self._is_subagent = Flow(header.time), bool(header.started_by)
        self._busy_until = 0  # A prompt from before then was queued.
        self._is_mid_turn = self._user_runs_next = False

    def entries(self, records: Iterable[tuple[int, Parsed]], fingerprints: bool) -> Iterator[Entry]:
        return self._flow.follow(records, self._read)

    def _read(self, record: Record) -> list[Entry]:
        message = in_second_form(record)
        created = milliseconds(message["time"]["created"])
        entries = self._entries_of(message, created)
        # A fork gives its copies new ids, but keeps their times.
        ids = [call.id for entry in entries for call in entry.calls]
        for number, entry in enumerate(entries):
            entry.time = entry.time or (entries[number - 1].time if number else created)
            known_by = number or entry.text, entry.usage and entry.usage[:4]
            entry.fingerprint = key_of("opencode", created, entry.kind, ids, known_by)
        return entries + [Entry("damaged", "not a whole JSON record")] * bool(message.get("lost"))

    def _entries_of(self, message: Record, created: int) -> list[Entry]:
        kind, by_user = message["type"], self._user_runs_next
        self._user_runs_next = kind == "synthetic" and message["text"] == RAN_BY_USER
        match kind:
            case "user":
                return [self._prompt(message, created)]
            case "assistant":
                answer = self._answer(message, created)
                return _typed_command(answer) if by_user and len(answer) > 1 else answer
            case "shell":
                output, code = (
                    string((message.get("output") or {}).get("output")),
                    message.get("exit"),
                )
                entry = Entry("shell", output, "error" if code else "ok")
                entry.command, entry.exit_code = string(message["command"]), count(code) or None
                return [entry]
            case "compaction":
                entry = Entry("summary" if message["status"] == "completed" else "bookkeeping")
                entry.text, entry.model = string(message.get("summary")), _model(message)
                entry.usage, self._is_mid_turn = _usage(message), False
                return [entry]
            case "synthetic" | "skill" | "system" if not self._user_runs_next and message["text"]:
                text, skill = string(message["text"]), string(message.get("name"))
                return [Entry("system" if kind == "system" else "note", text, skill=skill)]
            case "idle":
                was_busy, self._is_mid_turn = self._is_mid_turn, False
                return [stop()] if was_busy and message["outcome"] == "interrupted" else []
        return []

    def _prompt(self, message: Record, created: int) -> Entry:
        text = required_text(message["text"])
        if (quoted := _QUOTED_ARGUMENT.fullmatch(text)) and " " in text:
            text = quoted[1].replace('\\"', '"')
        entry = Entry("prompt" if self._is_subagent else "human", text)
        entry.injected, entry.slash_command = (
            string(message.get(n)) for n in ("injected", "command")
        )
        files = message.get("files") or ()
        entry.images = sum(string(file.get("mime")).startswith("image/") for file in files)
        entry.skill = next((string(each.get("id")) for each in message.get("skills") or ()), "")
        entry.queued = created < self._busy_until
        self._is_mid_turn = True
        return entry

    def _answer(self, message: Record, created: int) -> list[Entry]:
        content = [part for part in message["content"] if isinstance(part, dict)]
        message["lost"] = message.get("lost") or len(message["content"]) - len(content)
        answer = Entry("assistant", outcome="ok", model=_model(message), usage=_usage(message))
        answer.text, answer.thinking = (
            "\n\n".join(filter(None, (part["text"] for part in content if part["type"] == kind)))
            for kind in ("text", "reasoning")
        )
        level = string(message["model"].get("variant"))
        answer.thinking_level = "" if level == "default" else level
        tools = [part for part in content if part["type"] == "tool"]
        answer.calls = [
            tool_call(
                string(part["id"]), required_text(part["name"]), part["state"].get("input"), _TOOLS
            )
            for part in tools
        ]
        results = [
            e for pair in zip(answer.calls, tools, strict=True) for e in result_entries(*pair)
        ]
        completed = milliseconds(message["time"].get("completed"))
        starts = (milliseconds((part.get("time") or {}).get("created")) for part in tools)
        answer.time = min(filter(None, starts), default=completed)
        answer.duration = elapsed(created, answer.time)
        self._busy_until, error = completed, message.get("error")
        self._is_mid_turn = bool(tools) and not error
        if not error:
            answer.settles = "completed" if completed and not tools else None
            return [answer, *results]
        is_empty = not (answer.text or answer.thinking or tools or any((answer.usage or ())[:4]))
        if error["type"] == "aborted":
            return [stop()] if is_empty else [answer, *results, stop()]
        said = " ".join(map(str, filter(None, [error.get("status"), error.get("message")])))
        failure = Entry(
            "assistant", outcome="error", model=answer.model, error=said, time=completed
        )
        failure.settles = "failed"
        if tools:  # They ran, which those of a failed answer are taken not to have.
            return [answer, *results, failure]
        failure.text, failure.thinking, failure.usage = answer.text, answer.thinking, answer.usage
        return [failure]

    def abandoned(self) -> list[tuple[int, int]]:
        return []

    def for_resuming(self) -> None:
        return None


def _typed_command(answer: list[Entry]) -> list[Entry]:
    """Version 1 stores a `!` command as if the model had called it."""
    calls, result = answer[0].calls, answer[1]
    if not calls or calls[0].action != "shell":
        return answer
    return [Entry("shell", result.text, result.outcome, command=calls[0].target, time=result.time)]


def _model(message: Record) -> str | None:
    model = message.get("model") or {}
    return "/".join(filter(None, (string(model.get(n)) for n in ("providerID", "id")))) or None


def _usage(message: Record) -> TokenUsage | None:
    if not (tokens := message.get("tokens")):
        return None
    cache = tokens.get("cache") or {}
    counts = [
        count(n)
        for n in (*map(tokens.get, ("input", "output")), *map(cache.get, ("read", "write")))
    ]
    # Early versions count the reasoning within the output, as their total shows.
    reasoning = count(tokens.get("reasoning")) * (tokens.get("total") != sum(counts))
    return TokenUsage(
        counts[0], counts[1] + reasoning, counts[2], counts[3], dollars(message.get("cost"))
    )
