"""Play one story into the records that Pi (session format 3) would have written.

A story is a `[[session]]` with a `name`, `project`, `model` and `start`, perhaps `fork_of` (the
name of an earlier story), and `steps`. A step is one of:

    human [skill] [bookmark | back_to]    a prompt; `back_to` abandons the bookmarked one's branch
    say [interrupted]                     an answer, perhaps cut short by the human
    run [out] [exit | interrupted]        a bash call
    read, out                             a read call
    edit, old, new [missing]              an edit call; `missing` if the old text is not there
    write, text                           a write call
    error                                 a failed request to the provider
    compact                               a compaction, with its summary

A tool call may come with `say`.
"""

import json
import random
import uuid
from datetime import datetime, timedelta
from typing import Any

Table = dict[str, Any]

_HOME = "/home/dev"
_MODELS = {
    "sonnet": {"api": "anthropic-messages", "provider": "anthropic", "model": "claude-sonnet-4-5"},
    "gpt": {"api": "openai-responses", "provider": "openai", "model": "gpt-5"},
}
_DOLLARS_PER_MILLION = {
    "sonnet": {"input": 3.0, "output": 15.0, "cacheRead": 0.3, "cacheWrite": 3.75},
    "gpt": {"input": 1.25, "output": 10.0, "cacheRead": 0.125, "cacheWrite": 0.0},
}
_SYSTEM_PROMPT_TOKENS = 4200


class Recording:
    """One session file: its `records`, and its `path` within a sessions folder."""

    def __init__(self, story: Table, parent: "Recording | None") -> None:
        self._random = random.Random(story["name"])
        self._model: str = story["model"]
        self._now: datetime = story["start"] + timedelta(seconds=self._random.uniform(0, 59))
        self._bookmarks: dict[str, str | None] = {}
        self._cached_tokens = 0
        self._new_tokens: int = parent._cached_tokens if parent else _SYSTEM_PROMPT_TOKENS
        self._leaf: str | None = parent._leaf if parent else None
        self._last_prompt: str | None = None

        cwd = f"{_HOME}/{story['project']}"
        session_id = str(uuid.UUID(int=self._random.getrandbits(128), version=4))
        stamp = self._timestamp().replace(":", "-").replace(".", "-")
        self.path: str = f"-{cwd.replace('/', '-')}--/{stamp}_{session_id}.jsonl"
        header = {"type": "session", "version": 3, "id": session_id, "timestamp": self._timestamp()}
        header |= {"cwd": cwd, "synthetic": True}
        if parent:
            header["parentSession"] = f"{_HOME}/.pi/agent/sessions/{parent.path}"
        self.records: list[Table] = [header, *(parent.records[1:] if parent else [])]

        model = _MODELS[self._model]
        self._append("model_change", provider=model["provider"], modelId=model["model"])
        self._append("session_info", name=f"{story['name']} (synthetic)")
        for step in story["steps"]:
            self._play(step)

    def _play(self, step: Table) -> None:
        said = [_text(step["say"])] if "say" in step else []
        if "human" in step:
            self._prompt(step)
        elif "error" in step:
            self._answer([], "error", errorMessage=step["error"])
        elif "compact" in step:
            self._compact(step["compact"])
        elif step.keys() & {"run", "read", "edit", "write"}:
            self._use_tool(step, said)
        elif step.get("interrupted"):
            self._answer(said, "aborted", errorMessage="Request was aborted")
        else:
            self._answer(said, "stop")

    def _prompt(self, step: Table) -> None:
        text = step["human"]
        if skill := step.get("skill"):
            location = f"{_HOME}/.pi/agent/skills/{skill['name']}/SKILL.md"
            opening = f'<skill name="{skill["name"]}" location="{location}">'
            text = f"{opening}\n{skill['text']}\n</skill>\n\n{text}"
        if "bookmark" in step:
            self._bookmarks[step["bookmark"]] = self._leaf
        if "back_to" in step:
            self._leaf = self._bookmarks[step["back_to"]]
        self._wait(20, 240)
        self._new_tokens += len(text) // 3
        self._message("user", content=[_text(text)])
        self._last_prompt = self._leaf

    def _use_tool(self, step: Table, said: list[Table]) -> None:
        name, arguments, result, failed = _tool_use(step)
        call_id = f"call_{self._random.getrandbits(64):016x}"
        call = {"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}
        self._answer([*said, call], "toolUse")
        self._wait(0.02, 9 if name == "bash" else 0.1)
        # Stories abridge what tools print; the bill is for output of a usual size.
        self._new_tokens += len(result) // 3 + self._random.randint(200, 2400)
        content = [_text(result)]
        self._message(
            "toolResult", toolCallId=call_id, toolName=name, content=content, isError=failed
        )
        if step.get("interrupted"):
            self._answer([], "aborted", errorMessage="This operation was aborted")

    def _answer(self, content: list[Table], stop_reason: str, **fields: str) -> None:
        tokens = {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0}
        prices = _DOLLARS_PER_MILLION[self._model]
        if stop_reason in ("stop", "toolUse"):
            tokens["output"] = len(json.dumps(content)) // 3 + self._random.randint(20, 400)
            tokens["cacheRead"] = self._cached_tokens
            tokens["cacheWrite" if prices["cacheWrite"] else "input"] = self._new_tokens
            self._cached_tokens += self._new_tokens
            self._new_tokens = tokens["output"]
        cost = {kind: round(count * prices[kind] / 1e6, 8) for kind, count in tokens.items()}
        cost["total"] = round(sum(cost.values()), 8)
        usage = {**tokens, "totalTokens": sum(tokens.values()), "cost": cost}
        # An abort during a tool call is recorded at once: no request is sent.
        unsent = stop_reason == "aborted" and not content
        self._message(
            "assistant",
            content=content,
            **_MODELS[self._model],
            usage=usage,
            stopReason=stop_reason,
            durationMs=0 if unsent else self._wait(2, 14),
            **fields,
        )

    def _compact(self, summary: str) -> None:
        self._wait(15, 30)
        kept = self._last_prompt
        before = self._cached_tokens + self._new_tokens
        self._append("compaction", summary=summary, firstKeptEntryId=kept, tokensBefore=before)
        self._cached_tokens, self._new_tokens = 0, _SYSTEM_PROMPT_TOKENS + len(summary) // 3

    def _message(self, role: str, **fields: Any) -> None:
        sent = int(self._now.timestamp() * 1000) - fields.get("durationMs", 0)
        self._append("message", message={"role": role, **fields, "timestamp": sent})

    def _append(self, kind: str, **fields: Any) -> None:
        entry_id = f"{self._random.getrandbits(32):08x}"
        links = {"id": entry_id, "parentId": self._leaf, "timestamp": self._timestamp()}
        self.records.append({"type": kind, **links, **fields})
        self._leaf = entry_id

    def _wait(self, shortest_seconds: float, longest_seconds: float) -> int:
        milliseconds = int(self._random.uniform(shortest_seconds, longest_seconds) * 1000)
        self._now += timedelta(milliseconds=milliseconds)
        return milliseconds

    def _timestamp(self) -> str:
        return self._now.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _tool_use(step: Table) -> tuple[str, Table, str, bool]:
    """The tool's name, its arguments, its result in Pi's words, and whether it failed."""
    if "read" in step:
        return "read", {"path": step["read"]}, step["out"], False
    if path := step.get("write"):
        arguments = {"path": path, "content": step["text"]}
        return "write", arguments, f"Successfully wrote to {path}", False
    if path := step.get("edit"):
        arguments = {"path": path, "edits": [{"oldText": step["old"], "newText": step["new"]}]}
        if step.get("missing"):
            advice = "The old text must match exactly including all whitespace and newlines."
            return "edit", arguments, f"Could not find the exact text in {path}. {advice}", True
        return "edit", arguments, f"Successfully replaced 1 block(s) in {path}.", False
    output = step.get("out", "(no output)")
    if step.get("interrupted"):
        output += "\n\nCommand aborted"
    elif "exit" in step:
        output += f"\n\nCommand exited with code {step['exit']}"
    return "bash", {"command": step["run"]}, output, "exit" in step or "interrupted" in step


def _text(text: str) -> Table:
    return {"type": "text", "text": text}
