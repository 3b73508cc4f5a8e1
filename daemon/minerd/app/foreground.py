"""Runs the daemon in this process, and says how its start went."""

import json
import os
import sys
from contextlib import closing
from pathlib import Path

import anyio
import click

from minerd.app.lifetime import serve
from minerd.app.systemd import Supervisor
from minerd.app.takeover import take_over
from minerd.base import logs
from minerd.base.exceptions import as_error
from minerd.base.settings import SettingsFile
from minerd.rpc.transport import Endpoint
from minerd_protocol._places import Places
from minerd_protocol._wording.formats import printable
from minerd_protocol.errors import MinerError


def run(*, announce: bool, service: bool) -> None:
    os.umask(0o077)
    # A request needs the interpreter several times, and each time waits this long for a thread.
    # Beside a busy one, `daemon.status` takes 5 ms instead of 12.
    sys.setswitchinterval(0.0005)
    places, supervisor = Places(), Supervisor()
    if supervisor.listener:
        places.socket = supervisor.listener.getsockname()
    if os.environ.get("MINERD_HOME"):  # It may be relative, and workers find the archive by it.
        os.environ["MINERD_HOME"] = os.path.dirname(places.config)
    os.chdir("/")  # So that the daemon keeps no folder of the user's busy.
    # The daemon outlives the agent session that it may have been started from.
    for name in [name for name in os.environ if name.startswith("PI_SESSION_")]:
        del os.environ[name]
    try:
        settings = SettingsFile(Path(places.config))
        is_service = service or supervisor.listener
        endpoint = take_over(places, supervisor) if is_service else Endpoint(places)
        with (
            closing(endpoint),
            logs.logging_to(places.log, echo=not announce),
        ):
            anyio.run(
                serve, endpoint, places, settings, _announce if announce else supervisor.ready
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
