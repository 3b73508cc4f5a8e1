"""How another program starts this installation, with the folders of the user who set it up."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from minerd_protocol._places import Places

_PLACE_VARIABLES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


def daemon_command() -> list[str]:
    return _command("minerd", "minerd")


def bridge_command() -> list[str]:
    return [*_command("miner", "minerd_client"), "mcp"]


def _command(script: str, module: str) -> list[str]:
    path = Path(sys.argv[0]).absolute().with_name(script)
    return [str(path)] if path.is_file() else [sys.executable, "-P", "-m", module]


def place_variables() -> dict[str, str]:
    if os.environ.get("MINERD_HOME"):
        return {"MINERD_HOME": os.path.dirname(Places().socket)}
    return {name: os.environ[name] for name in _PLACE_VARIABLES if os.environ.get(name)}


def run_manager(name: str, *arguments: str) -> str | None:
    """Runs a service manager's command. Returns what went wrong, if anything did."""
    if not (program := shutil.which(name)):
        return f"{name} was not found"
    done = subprocess.run([program, *arguments], capture_output=True, text=True)
    return (done.stderr.strip() or f"{name} failed") if done.returncode else None
