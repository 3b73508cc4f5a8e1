"""The `minerd` command."""

import json
import os
import sys
from pathlib import Path

import anyio
import click

from minerd import logs
from minerd.faults import as_error
from minerd.processes.children import MARKER_VARIABLE
from minerd.rpc import transport
from minerd.rpc.lifetime import serve
from minerd.rpc.systemd import Supervisor
from minerd.settings import SettingsFile
from minerd_protocol import VERSION
from minerd_protocol.display import printable
from minerd_protocol.errors import MinerError
from minerd_protocol.places import Places


@click.command()
@click.option(
    "--announce",
    is_flag=True,
    help="Print one JSON line when ready or failed, then close stdout and stderr.",
)
@click.version_option(VERSION, prog_name="minerd")
def main(announce: bool) -> None:
    """Run the minerd daemon in the foreground. `miner` starts it for you when needed."""
    if MARKER_VARIABLE in os.environ:
        # Started by some run's child. Only a new image clears what other processes see of the
        # environment, and recovery would take a marked daemon for that run's orphan.
        del os.environ[MARKER_VARIABLE]
        os.execv(sys.executable, sys.orig_argv)
    os.umask(0o077)
    places, supervisor = Places(), Supervisor()
    if supervisor.listener:
        places.socket = supervisor.listener.getsockname()
    os.chdir("/")  # So that the daemon keeps no folder of the user's busy.
    # The daemon outlives the agent session that it may have been started from.
    for name in [name for name in os.environ if name.startswith("PI_SESSION_")]:
        del os.environ[name]
    try:
        settings = SettingsFile(Path(places.config))
        with (
            transport.singleton(places),
            transport.listening(places.socket, supervisor.listener) as listener,
        ):
            logs.configure(places.log, echo=not announce)
            anyio.run(
                serve, listener, places, settings, _announce if announce else supervisor.ready
            )
    except Exception as exception:
        error = as_error(exception)
        if announce:
            _announce(error)
        else:
            click.echo(printable(f"minerd: {error.message}\n{error.hint}"), err=True)
        sys.exit(1)


def _announce(error: MinerError | None = None) -> None:
    print(json.dumps({"error": error.to_wire()} if error else {"ready": True}), flush=True)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
        os.dup2(nowhere.fileno(), sys.stderr.fileno())


if __name__ == "__main__":
    main()
