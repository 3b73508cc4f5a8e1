"""Claude Code."""

import os
from pathlib import Path

from minerd_client._messages import Json
from minerd_client.cli.hosts.bridged import BridgedHost
from minerd_client.cli.hosts.entries import JsonEntry
from minerd_client.cli.hosts.host import folder_named_by


class ClaudeCode(BridgedHost):
    name, title, skill_name = "claude", "Claude Code", "miner"
    first_step = "In a new session of Claude Code, type /miner."
    entry = JsonEntry()

    def __init__(self) -> None:
        self.folder = folder_named_by("CLAUDE_CONFIG_DIR", ".claude")
        beside = self.folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        self.settings = beside / ".claude.json"

    def server(self, before: Json) -> Json:
        return {"type": "stdio"}
