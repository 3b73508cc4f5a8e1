"""The names of the systemd user units, and where they are installed."""

import os
from pathlib import Path

TIMER = "minerd-archive.timer"
UNITS = ("minerd.service", "minerd.socket", "minerd-archive.service", TIMER)


def unit_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user"


def has_timer() -> bool:
    return (unit_folder() / TIMER).exists()
