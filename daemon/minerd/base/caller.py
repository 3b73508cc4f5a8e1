"""Where a client stands: its folder, its environment and the agent it acts as."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from minerd_protocol.lease import ProcessIdentity

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


@dataclass
class Presence:
    """Whether a caller's connection is still open."""

    connected: bool = True


@dataclass(frozen=True)
class Caller:
    cwd: Path
    environment: Mapping[str, str] = field(repr=False)
    agent_id: str | None = None
    process: ProcessIdentity | None = None
    session_dir: Path | None = None
    presence: Presence = field(default_factory=Presence, compare=False)

    @property
    def home(self) -> Path:
        return Path(self.environment.get("HOME") or Path.home())

    @property
    def time_zone(self) -> str:
        return self.environment.get("TZ", "")

    def path(self, typed: str) -> Path:
        if typed == "~" or typed.startswith("~/"):
            return Path(os.path.normpath(self.home / typed[2:]))
        return Path(os.path.normpath(self.cwd / typed))

    def project(self, typed: str) -> str:
        """Like `path`, but history copied from Windows names projects that are no path here."""
        return typed if _WINDOWS_PATH.match(typed) else str(self.path(typed))

    def find_program(self, name: str) -> str | None:
        """Blocks. As the caller's shell would find it."""
        if os.sep in name:
            return shutil.which(self.path(name))
        folders = self.environment.get("PATH", os.defpath).split(os.pathsep)
        return shutil.which(name, path=os.pathsep.join(str(self.path(each)) for each in folders))
