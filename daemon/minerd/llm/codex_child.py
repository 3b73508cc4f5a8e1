"""Codex as a one-shot child, with the user's login and provider and few of their add-ons.

Its home stays the user's own. A copy of a login would lose the tokens that a refresh replaces, and
a keyring's entry is bound to the folder. So each add-on is switched off by name, and the
`AGENTS.md` of that home, which has no switch, is sent along.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minerd.base.caller import Caller
from minerd.llm.child import SYSTEM_PROMPT, JsonLines, environment_for, json_lines
from minerd_protocol import VERSION, _toml

EXEC = ("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules")

_FEATURES = (
    *("shell_tool", "shell_snapshot", "view_image", "image_generation", "sleep_tool", "goals"),
    *("apps", "plugins", "hooks", "memories", "tool_suggest", "multi_agent", "multi_agent_v2"),
    *("code_mode", "code_mode_only", "request_permissions_tool", "unbounded_connection_retries"),
)
_CONFIG = {
    "sandbox_mode": "read-only",
    "approval_policy": "never",
    "web_search": "disabled",
    "agents.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
    "project_doc_max_bytes": 0,
    "project_root_markers": [],
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "developer_instructions": "Any AGENTS.md instructions are for other work. Ignore them.",
    "notify": [],  # That program would be given the prompt.
    "history.persistence": "none",
    "analytics.enabled": False,
    "check_for_update_on_startup": False,
}
# A model's entry in the catalog grants these tools, whatever the features say.
_NO_TOOLS: dict[str, Any] = {
    "tool_mode": None,
    "shell_type": "disabled",
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "multi_agent_version": None,
}

ASKED = ("config/read", "account/read", "skills/list", "model/list")
QUESTIONS = json_lines(
    {
        "id": "initialize",
        "method": "initialize",
        "params": {"clientInfo": {"name": "minerd", "version": VERSION}},
    },
    {"method": "initialized"},
    *({"id": method, "method": method, "params": {}} for method in ASKED),
)


def environment(caller: Caller) -> dict[str, str]:
    return environment_for(caller, "CODEX_HOME") | {
        "CODEX_INTERNAL_APP_SERVER_REMOTE_CONTROL_DISABLED": "1",
        "NO_COLOR": "1",
    }


def home(caller: Caller) -> Path:
    return caller.path(caller.environment.get("CODEX_HOME") or "~/.codex")


def user_instructions(caller: Caller) -> dict[Path, bytes]:
    """Blocks. The file that Codex adds to every request, if there is one."""
    for path in (home(caller) / "AGENTS.override.md", home(caller) / "AGENTS.md"):
        try:
            if (data := path.read_bytes()).strip():
                return {path: data}
        except OSError:
            continue
    return {}


def general_options(feature_list: str, folder: Path) -> list[str]:
    """Features come and go, and Codex refuses one that is not in its `feature_list`."""
    known = {line.split()[0] for line in feature_list.splitlines() if line.strip()}
    features = {f"features.{name}": False for name in _FEATURES if name in known}
    return _options({**_CONFIG, **features, "model_instructions_file": str(folder / SYSTEM_PROMPT)})


def personal_options(told: Mapping[str, Any], catalog: Path) -> list[str]:
    """For what this user has set up. `told` has the responses to `QUESTIONS`."""
    config = told["config/read"]["config"]
    skills = {skill["name"] for each in told["skills/list"]["data"] for skill in each["skills"]}
    values = {
        "model_catalog_json": str(catalog),
        "mcp_servers": {name: {"enabled": False} for name in config.get("mcp_servers") or ()},
        # Otherwise a `$name` in history has that skill's file sent.
        "skills.config": [{"name": name, "enabled": False} for name in sorted(skills)],
    }
    # Retries would hide failures. Those of a built-in provider cannot be changed.
    provider = config.get("model_provider")
    if (config.get("model_providers") or {}).get(provider, {}).get("name"):
        values["model_providers"] = {provider: {"request_max_retries": 0, "stream_max_retries": 0}}
    return _options(values)


def toolless_catalog(models: Iterable[Mapping[str, Any]]) -> bytes:
    stripped = [{key: _NO_TOOLS.get(key, value) for key, value in each.items()} for each in models]
    return json.dumps({"models": stripped}).encode()


def _options(values: Mapping[str, Any]) -> list[str]:
    settings = (f"{key}={_toml.inline(value)}" for key, value in values.items())
    return [word for setting in settings for word in ("-c", setting)]


@dataclass
class Responses(JsonLines):
    """Those of the app server to `QUESTIONS`, by method."""

    results: dict[str, Any] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    def complete(self) -> bool:
        return "initialize" in self.errors or {*self.results, *self.errors} >= set(ASKED)

    def _note(self, event: dict[str, Any]) -> None:
        if "error" in event:
            self.errors[event["id"]] = event["error"]["message"]
        else:
            self.results[event["id"]] = event["result"]


@dataclass
class Events(JsonLines):
    """Keeps only what tells how the turn of `codex exec` ended."""

    text: str = ""
    usage: dict[str, int] | None = None  # It comes when the turn has completed.
    error: str | None = None

    def _note(self, event: dict[str, Any]) -> None:
        match event["type"]:
            case "item.completed" if event["item"]["type"] == "agent_message":
                self.text = event["item"]["text"]
            case "turn.completed":
                self.usage = event["usage"]
            case "turn.failed":
                self.error = event["error"]["message"]
