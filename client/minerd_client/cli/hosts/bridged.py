"""A host that gets the MCP bridge in its settings, and a skill that starts it."""

import os
import shutil
import tempfile
from abc import abstractmethod
from contextlib import suppress
from pathlib import Path

from minerd_client._messages import Json
from minerd_client.cli.hosts.entries import Entry
from minerd_client.cli.hosts.host import Host
from minerd_client.cli.installed import bridge_command
from minerd_protocol.errors import BadConfig

_OURS = "<!-- Written by `miner setup`. -->"
_SKILL = f"""\
---
name: {{name}}
description: "Find out from the user's past coding-agent sessions what they keep correcting or \
repeating, and what should become a rule or a skill. Use it when they ask that, or to start miner."
---

Call the tool `miner_start` of the MCP server `minerd`, and do what each result says. Do not read
the session files yourself. If there is no such tool, tell the user to run `miner doctor`.

{_OURS}
"""


class BridgedHost(Host):
    gets = "minerd's tools, and a skill that starts them"
    settings: Path
    entry: Entry
    skill_name: str

    @abstractmethod
    def server(self, before: Json) -> Json:
        """What its settings are to say of the bridge, beside the command. `before` is kept."""

    @property
    def _skill(self) -> Path:
        return self.folder / "skills" / self.skill_name / "SKILL.md"

    def is_set_up(self) -> bool:
        return self._read()[1] is not None

    def fault(self) -> str | None:
        server = self._read()[1] or {}
        if not shutil.which(str(server.get("command"))):
            return f"{self.settings} starts {server.get('command')}, which is not there"
        if server | self.server(server) != server:
            return f"{self.settings} lacks some of the bridge's settings"
        return None if self._skill.exists() else f"the skill is missing: {self._skill}"

    def add(self) -> list[Path]:
        text, before = self._read()
        if self._skill.exists() and not self._is_skill_ours():
            raise BadConfig(f"{self._skill} is not minerd's.", "Rename it, and set up again.")
        command, *arguments = bridge_command()
        server = (before or {}) | {"command": command, "args": arguments}
        if (server := server | self.server(server)) != before:
            self._change(text, server)
        _replace(self._skill, _SKILL.format(name=self.skill_name))
        return [self.settings, self._skill]

    def remove(self) -> list[Path]:
        text, before = self._read()
        if before is not None:
            self._change(text, None)
        if self._is_skill_ours():
            self._skill.unlink()
            with suppress(OSError):
                self._skill.parent.rmdir()
        return [self.settings, self._skill]

    def _is_skill_ours(self) -> bool:
        return self._skill.is_file() and _OURS.encode() in self._skill.read_bytes()

    def _read(self) -> tuple[str, Json | None]:
        try:
            text = self.settings.read_bytes().decode() if self.settings.exists() else ""
            return text, self.entry.read(text)
        except ValueError as error:
            hint = "Mend it, and set up again. It was not changed."
            raise BadConfig(f"{self.settings} cannot be read: {error}.", hint) from None

    def _change(self, text: str, server: Json | None) -> None:
        if (changed := self.entry.changed(text, server)) is None:
            hint = f"Take minerd out with `{self.name} mcp remove minerd`, or edit it by hand."
            raise BadConfig(f"{self.settings} lists its servers in an unusual way.", hint)
        if changed or self.settings.is_symlink():
            _replace(self.settings, changed)
        else:
            self.settings.unlink()


def _replace(path: Path, text: str) -> None:
    """At once, since the host may be running. A link and the mode stay."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        (staged := Path(folder, target.name)).touch(0o600)
        with staged.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, staged)
        staged.replace(target)
