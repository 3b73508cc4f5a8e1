"""What the model sent. A field of the wrong type raises one of MISSHAPEN."""

import json

from minerd.harnesses.entry import Entry, TokenUsage, ToolCall
from minerd.harnesses.fields import count, dollars, milliseconds, read_extent, service, string
from minerd.harnesses.records import Record
from minerd.harnesses.running_cost import ModelTotal, RunningCost

_TOKENS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)
_TOTALS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def to_answer(record: Record) -> Entry:
    message = record["message"]
    content, model = message["content"], string(message.get("model"))
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    text = "\n".join(block["text"] for block in blocks if block["type"] == "text")
    if record.get("isApiErrorMessage"):
        return Entry("assistant", outcome="error", error=text, settles="failed")
    if model == "<synthetic>":  # The harness wrote it, to keep the roles alternating.
        return Entry("bookkeeping") if text == "No response requested." else Entry("note", text)
    entry = Entry("assistant", text, "ok", thinking_level=string(record.get("effort")))
    entry.thinking = "\n".join(string(b.get("thinking")) for b in blocks if b["type"] == "thinking")
    entry.calls = [_call(block) for block in blocks if block["type"] == "tool_use"]
    entry.model = _with_provider(model)
    if isinstance(usage := message.get("usage"), dict):
        entry.usage = _usage(usage, dollars(record.get("costUSD")))
    reason = message.get("stop_reason")
    if not entry.calls and reason != "tool_use" and (text or reason):
        entry.settles = "completed"
    return entry


def spent_aside(record: Record) -> list[Entry]:
    """Tokens that a response's own usage leaves out: those of an advisor, of a compaction by the
    server, and of a model that declined before another one took over."""
    message = record["message"]
    steps = message["usage"].get("iterations")
    if not isinstance(steps, list):
        return []
    entries, serving = [], None
    for step in reversed(steps):
        if not isinstance(step, dict):
            continue
        kind, model = step.get("type"), string(step.get("model"))
        if kind == "fallback_message":
            serving = model
        elif kind == "advisor_message":
            entries.append(_aside(step, model or string(record.get("advisorModel"))))
        elif kind == "compaction" or (serving and model and model != serving):
            entries.append(_aside(step, model or string(message.get("model"))))
    return entries[::-1]


def _aside(step: Record, model: str) -> Entry:
    return Entry("bookkeeping", model=_with_provider(model), usage=_usage(step, None))


def _with_provider(model: str) -> str | None:
    """The provider is not recorded, and a gateway can put any model behind Claude Code."""
    return f"anthropic/{model}" if model.startswith("claude") else model or None


def _usage(counts: Record, cost: float | None) -> TokenUsage:
    input, output, read, written = map(count, map(counts.get, _TOKENS))
    kinds = counts.get("cache_creation")
    kept_longer = count(kinds.get("ephemeral_1h_input_tokens")) if isinstance(kinds, dict) else 0
    served = service(counts.get("speed")) or service(counts.get("service_tier"))
    return TokenUsage(input, output, read, written, cost, min(written, kept_longer), served)


def to_running_cost(record: Record) -> Entry:
    whole, models = dollars(record.get("totalCostUSD")), record.get("modelUsage")
    # For a model that it does not know, Claude Code charges another's prices.
    if not whole or record.get("hasUnknownModelCost"):
        return Entry("bookkeeping")
    totals = [
        # It marks a context window in the name, as in `name[1m]`, which responses do not.
        ModelTotal(
            _with_provider(name.partition("[")[0]) or "",
            sum(map(count, map(used.get, _TOTALS))),
            cost,
        )
        for name, used in (models.items() if isinstance(models, dict) else ())
        if isinstance(used, dict) and (cost := dollars(used.get("costUSD")))
    ]
    since = milliseconds(record.get("startTime"))
    return RunningCost("bookkeeping", since=since, totals=totals or [ModelTotal("", 0, whole)])


def to_retry(record: Record) -> Entry:
    """A failed request that will be sent again. Its error is an exception turned into JSON."""
    error = record.get("error")
    if not isinstance(error, dict):
        return Entry("assistant", outcome="error", error=string(error or record.get("content")))
    body = error.get("message") or error.get("error") or error.get("formatted")
    cause = error.get("connection") or error.get("cause") or record.get("cause")
    parts = [x if isinstance(x, str) else json.dumps(x) for x in (body, cause) if x]
    status = str(count(error.get("status")) or "")
    text = " ".join(parts)
    text = text if text.startswith(status) else f"{status} {text}".rstrip()
    return Entry("assistant", outcome="error", error=text)


def _call(block: Record) -> ToolCall:
    # Arguments are whatever the model wrote, so nothing in them counts as damage.
    arguments = block.get("input")
    if not isinstance(arguments, dict):
        arguments = {} if arguments is None else {"input": arguments}
    name = string(block.get("name"))
    call = ToolCall(string(block.get("id")), name, "other", arguments)
    if name == "Skill":
        call.skill = string(arguments.get("skill") or arguments.get("command")).removeprefix("/")
    elif name in ("Bash", "PowerShell"):
        if command := string(arguments.get("command")):
            call.action, call.target = "shell", command
    elif path := string(arguments.get("file_path") or arguments.get("notebook_path")):
        if name in ("Read", "NotebookRead"):
            call.action, call.target, call.extent = "read", path, read_extent(arguments)
        elif name == "Write":
            call.action, call.target = "write", path
            call.changes = [("", string(arguments.get("content")))]
        elif name in ("Edit", "MultiEdit", "NotebookEdit"):
            edits = arguments.get("edits")
            call.action, call.target = "edit", path
            call.changes = [
                (string(e.get("old_string")), string(e.get("new_string") or e.get("new_source")))
                for e in (edits if isinstance(edits, list) else [arguments])
                if isinstance(e, dict)
            ]
    return call
