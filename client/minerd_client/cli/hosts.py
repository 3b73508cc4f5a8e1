"""`miner setup pi` and `miner mcp`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import click

from minerd_client.cli.output import MinerCommand, MinerGroup, emit
from minerd_protocol._places import Places
from minerd_protocol.errors import SystemFailure

EXTENSION = Path(__file__).parents[1] / "pi"


@click.group(cls=MinerGroup)
def setup() -> None:
    """Add minerd to a coding agent."""


@setup.command()
@click.option("--remove", is_flag=True, help="Take the extension out again.")
def pi(remove: bool) -> None:
    """Install the Pi extension, with Pi's own package command."""
    if not (program := shutil.which("pi")):
        hint = "Install it with `npm install -g @earendil-works/pi-coding-agent`."
        raise SystemFailure("pi is not on your PATH.", hint)
    command = [program, "remove" if remove else "install", str(EXTENSION)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        said = (done.stderr or done.stdout).strip()
        raise SystemFailure(f"`pi {command[1]}` failed: {said}", "`pi list` shows what Pi has.")
    # Pi's PATH may not have minerd, so the extension is told how to start it.
    launch = Path(Places().state, "launch.json")
    try:
        launch.unlink(missing_ok=True)
        if not remove:
            for folder in (launch.parents[1], launch.parent):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            launch.write_text(json.dumps([sys.executable, "-P", "-m", "minerd"]))
    except OSError as error:
        raise SystemFailure(f"{error}.", "Check that path and its permissions.") from None
    outcome = "Removed." if remove else "Installed. In Pi, type /reload and then /miner."
    emit({"installed": not remove, "path": str(EXTENSION)}, lambda: [outcome])


@click.command(cls=MinerCommand)
def mcp() -> None:
    """Serve the agent tools to an MCP host, over stdio."""
    # The SDK takes a second to load, which `miner --help` should not pay.
    import anyio

    from minerd_client._mcp_bridge import serve

    anyio.run(serve)
