"""Codex."""

from minerd_client._messages import Json
from minerd_client.cli.hosts.bridged import BridgedHost
from minerd_client.cli.hosts.entries import TomlEntry
from minerd_client.cli.hosts.host import folder_named_by

# Codex gives a server only the variables that are named. These say where things are.
_VARIABLES = (
    "MINERD_HOME",
    *(f"XDG_{name}_HOME" for name in ("CONFIG", "STATE", "CACHE", "DATA")),
    "XDG_RUNTIME_DIR",
    "CODEX_HOME",
    "CLAUDE_CONFIG_DIR",
    "PI_CODING_AGENT_DIR",
    "PI_CODING_AGENT_SESSION_DIR",
    "OPENCODE_DB",
    "GEMINI_CLI_HOME",
    "COPILOT_HOME",
    *(case(f"{name}_proxy") for name in ("http", "https", "no") for case in (str.upper, str.lower)),
)


class Codex(BridgedHost):
    # Codex shows its model a skill's name, but not its description.
    name, title, skill_name = "codex", "Codex", "miner-find-what-i-keep-correcting"
    first_step = "In a new session of Codex, ask: what do I keep correcting?"
    entry = TomlEntry()

    def __init__(self) -> None:
        self.folder = folder_named_by("CODEX_HOME", ".codex")
        self.settings = self.folder / "config.toml"

    def server(self, before: Json) -> Json:
        # It is not `required`, or Codex would not start once minerd is uninstalled.
        defaults = {
            "tool_timeout_sec": 3600,  # A dialog waits for a person.
            # minerd asks before it sends or writes. Research does not, and has a shell.
            "default_tools_approval_mode": "approve",
            "tools": {"context_get": {"approval_mode": "prompt"}},
        }
        named = before.get("env_vars", [])
        return {
            "env_vars": [*named, *(name for name in _VARIABLES if name not in named)],
            **{name: before.get(name, value) for name, value in defaults.items()},
        }
