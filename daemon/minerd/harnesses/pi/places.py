"""Where Pi keeps its sessions."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path


def session_folders(environment: Mapping[str, str], cwd: Path) -> Iterator[tuple[Path, str]]:
    """The folder that Pi would use if started in `cwd`, and what names it."""
    home = Path(environment.get("HOME") or Path.home())

    def resolve(path: str) -> Path:
        return home / path[2:] if path == "~" or path.startswith("~/") else cwd / path

    if chosen := environment.get("PI_CODING_AGENT_SESSION_DIR"):
        yield resolve(chosen), "PI_CODING_AGENT_SESSION_DIR"
        return
    agent_folder = resolve(environment.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")
    # A project's own folder holds that project alone, so it adds to the general one.
    if cwd != home and (own := _session_dir_setting(cwd / ".pi")):
        yield resolve(own), "sessionDir in the project's Pi settings"
    if general := _session_dir_setting(agent_folder):
        yield resolve(general), "sessionDir in Pi's settings"
    else:
        yield agent_folder / "sessions", "Pi's default folder"


def _session_dir_setting(folder: Path) -> str | None:
    try:
        value = json.loads((folder / "settings.json").read_bytes()).get("sessionDir")
    except (OSError, ValueError, AttributeError):
        return None  # Pi, too, goes on without settings that it cannot read.
    return value if isinstance(value, str) else None
