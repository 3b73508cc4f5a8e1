"""Turns Copilot CLI's events into entries."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from minerd.harnesses.copilot_cli.results import SHELLS, rejection, result_entries
from minerd.harnesses.copilot_cli.tokens import Tokens, usage_of
from minerd.harnesses.entry import Entry, TokenUsage, ToolCall
from minerd.harnesses.fields import (
    count,
    milliseconds,
    required_text,
    string,
)
from minerd.harnesses.flow import Flow, stop
from minerd.harnesses.keys import key_of
from minerd.harnesses.records import Parsed, Record
from minerd.harnesses.tool_names import Tools, tool_call

_TOOLS: Tools = {
    "bash": "shell",
    "powershell": "shell",
    "view": "read",
    "edit": "edit",
    "create": "write",
    "apply_patch": "patch",
    "skill": "skill",
}
_NOT_ALLOWED = ("denied-interactively-by-user", "cancelled")
_NOT_BY_THE_HUMAN = ("autopilot_credit_limit",)


@dataclass(slots=True)
class CopilotReader:
    flow: Flow
    tokens: Tokens = field(default_factory=Tokens)
    model: str = ""
    is_mid_turn: bool = False
    # By subagent, or "" for the session's own: the response that is under way.
    generations: dict[str, int] = field(default_factory=dict)
    refused: set[str] = field(default_factory=set)  # Their results are still to come.
    questions: dict[str, str] = field(default_factory=dict)  # By the call's id.

    def entries(self, records: Iterable[tuple[int, Parsed]], fingerprints: bool) -> Iterator[Entry]:
        return self.flow.follow(records, self._read)

    def _read(self, event: Record) -> list[Entry]:
        data, id = event["data"], required_text(event["id"])
        self.flow.time = milliseconds(event["timestamp"]) or self.flow.time
        agent = string(event.get("agentId") or data.get("parentToolCallId"))
        entries = self._entries_of(event["type"], data, key_of("copilot-cli", id), agent)
        for number, entry in enumerate(entries):  # A fork's copies keep their ids.
            entry.fingerprint = key_of("copilot-cli", id, number)
            if agent:  # A subagent works within its parent's turn.
                entry.settles = None
            elif entry.settles or entry.kind in ("human", "assistant"):
                self.is_mid_turn = not entry.settles
        return entries

    def _entries_of(self, kind: str, data: Record, key: int, agent: str) -> list[Entry]:
        match kind:
            case "user.message":
                self.generations.pop(agent, None)
                return [self._prompt(data, agent)]
            case "assistant.turn_start" | "subagent.completed":
                self.generations.pop(agent, None)
            case "session.usage_record":
                entry = self.tokens.of_call(data["usage"])
                entry.generation = self.generations[agent] = key
                return [entry]
            case "assistant.message":
                return [self._answer(data, key, agent)]
            case "tool.user_requested":
                return [Entry("shell", command=string(data["arguments"].get("command")))]
            case "permission.completed":
                return self._permission(data)
            case "tool.execution_complete":
                self.generations.pop(agent, None)
                return self._result(data)
            case "abort" if not agent and data.get("reason") not in _NOT_BY_THE_HUMAN:
                return [stop()]
            case "session.error":
                status, said = str(data.get("statusCode") or ""), string(data["message"])
                said = said if status in said else f"{status} {said}"
                model = self.tokens.model(self.model)
                return [
                    Entry("assistant", outcome="error", model=model, error=said, settles="failed")
                ]
            case "session.start" | "session.resume" | "session.model_change" if not agent:
                self.model = string(data.get("selectedModel") or data.get("newModel")) or self.model
                self.is_mid_turn &= kind == "session.model_change"
            case "session.compaction_complete" if data.get("success"):
                return [self._summary(data)]
            case "session.shutdown":
                return self.tokens.beyond(data.get("modelMetrics") or {})
            case "system.message" | "system.notification":
                return [
                    Entry(
                        "system" if kind == "system.message" else "note",
                        required_text(data["content"]),
                    )
                ]
            case "skill.invoked" if data.get("trigger") == "user-invoked":
                return [Entry("note", skill=string(data["name"]))]
        return []

    def _prompt(self, data: Record, agent: str) -> Entry:
        text = required_text(data["content"])
        if agent or data.get("isAutopilotContinuation"):
            return Entry("note", text)
        if (source := data.get("source")) and source != "user":
            return Entry("note" if self.is_mid_turn else "prompt", text)
        kinds = (string(each.get("mimeType")) for each in data.get("attachments") or ())
        entry = Entry("human", text, images=sum(kind.startswith("image/") for kind in kinds))
        entry.queued = data["delivery"] == "steering" if "delivery" in data else self.is_mid_turn
        return entry

    def _answer(self, data: Record, key: int, agent: str) -> Entry:
        name = string(data.get("model")) or self.model
        answer = Entry("assistant", required_text(data["content"]), "ok", self.tokens.model(name))
        answer.thinking = string(data.get("reasoningText"))
        answer.calls = [self._call(each) for each in data.get("toolRequests") or ()]
        answer.generation = self.generations.setdefault(agent, key)
        if not self.tokens.has_records and answer.generation == key:
            output = TokenUsage(0, count(data.get("outputTokens")), 0, 0, None)
            answer.usage = self.tokens.add(name, output)
        if not answer.calls and data.get("phase") != "commentary":
            answer.settles = "completed"
        return answer

    def _call(self, request: Record) -> ToolCall:
        id, name = string(request["toolCallId"]), required_text(request["name"])
        call = tool_call(id, name, request.get("arguments"), _TOOLS)
        if name == "ask_user":
            self.questions[id] = string(call.arguments.get("question"))
        elif name.removeprefix("read_") in SHELLS and call.action == "other":
            call.target = string(call.arguments.get("shellId"))
        return call

    def _permission(self, data: Record) -> list[Entry]:
        """Esc in the dialog cancels it, and the call then gets no result."""
        id, result = string(data.get("toolCallId")), data["result"]
        if result["kind"] not in _NOT_ALLOWED or not self.flow.tool_of(id):
            return []
        self.refused.add(id)
        return rejection(id, string(result.get("feedback")))

    def _result(self, data: Record) -> list[Entry]:
        if (id := string(data["toolCallId"])) in self.refused:
            self.refused.remove(id)
            return []
        result, *rest = result_entries(data, self.flow.tool_of(id))
        if data.get("isUserRequested"):
            result.kind, result.call_id = "shell", ""
        if (question := self.questions.pop(id, "")) and rest:
            rest[0].about = question
        return [result, *rest]

    def _summary(self, data: Record) -> Entry:
        entry = Entry("summary", string(data.get("summaryContent")))
        if used := data.get("compactionTokensUsed"):
            name = string(used.get("model")) or self.model
            entry.model, entry.usage = (
                self.tokens.model(name),
                self.tokens.add(name, usage_of(used)),
            )
        return entry

    def abandoned(self) -> list[tuple[int, int]]:
        return []

    def for_resuming(self) -> "CopilotReader | None":
        if self.questions:  # They are text.
            return None
        return replace(
            self,
            flow=self.flow.for_resuming(),
            tokens=self.tokens.copy(),
            generations=dict(self.generations),
            refused=set(self.refused),
            questions={},
        )
