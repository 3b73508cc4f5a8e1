"""Claude Code as a one-shot child, with the user's login and provider and none of their add-ons."""

import json
from dataclasses import dataclass, field
from typing import Any

from minerd.base.caller import Caller
from minerd.llm.child import NO_ATTACHMENTS, JsonLines, environment_for, json_lines, system_prompt

_VARIABLES = {
    **NO_ATTACHMENTS,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    # Otherwise it hides failures behind retries, and answers an overflow with a summary.
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "DISABLE_COMPACT": "1",
    # No prompt is sent twice, and writing one to the cache costs up to double.
    "DISABLE_PROMPT_CACHING": "1",
}
_SETTINGS = {
    "env": _VARIABLES,  # The `env` of the user's settings would override the real environment.
    "cleanupPeriodDays": 36_500,  # Its start must not delete the history that is being mined.
    "language": "",
    "advisorModel": "",
}
# These would tie the child to the Claude Code from which minerd was called.
_OF_A_PARENT = (
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SSE_PORT",
)

QUESTIONS = json_lines(
    *(
        {"type": "control_request", "request_id": request["subtype"], "request": request}
        for request in (
            {"subtype": "initialize"},
            {"subtype": "get_settings"},
            # In full, it would have the provider count tokens.
            {"subtype": "get_context_usage", "detail": "summary"},
        )
    )
)


def environment(caller: Caller) -> dict[str, str]:
    given = environment_for(caller, "CLAUDE_CONFIG_DIR")
    return {name: value for name, value in given.items() if name not in _OF_A_PARENT} | _VARIABLES


def toolless(program: str) -> list[str]:
    """`--bare` would isolate it too, but never reads a subscription's login."""
    return [
        *(program, "--print", "--output-format", "stream-json", "--verbose"),
        *("--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", "--setting-sources", "user"),
        *("--permission-mode", "dontAsk"),  # A default of plan mode would add its instructions.
        *("--settings", json.dumps(_SETTINGS), "--system-prompt", system_prompt()),
    ]


@dataclass
class Events(JsonLines):
    """Keeps only what tells how the exchange ended."""

    responses: dict[str, Any] = field(default_factory=dict)  # To `QUESTIONS`, by subtype.
    result: dict[str, Any] = field(default_factory=dict)
    model: str | None = None  # The one that gave the last answer.
    error: str | None = None  # Claude Code's name for what went wrong.
    cut_off: bool = False
    # It prompted the model again by itself, so the result is only the answer's last part.
    continued: bool = False

    def _note(self, event: dict[str, Any]) -> None:
        match event["type"]:
            case "control_response":
                self.responses[event["response"]["request_id"]] = event["response"]["response"]
            case "stream_event":
                self.cut_off |= event["event"]["delta"]["stop_reason"] == "max_tokens"
            case "assistant" if event.get("error"):
                limited = event.get("api_error") == "usage_limit_reached"
                self.error = "usage_limit" if limited else event["error"]
            case "assistant":
                self.model = event["message"]["model"]
            case "user":
                self.continued = True
            case "result":
                self.result = event
