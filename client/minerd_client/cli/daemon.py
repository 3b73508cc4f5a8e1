"""`miner daemon`."""

import json
import os
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

import click

from minerd_client._connection import Connection
from minerd_client._messages import Json
from minerd_client.cli.output import MinerGroup, emit
from minerd_protocol import _dicts as dicts
from minerd_protocol._places import Places
from minerd_protocol.errors import DaemonUnavailable

_EXIT_SECONDS = 30
_POLL_SECONDS = 0.005


@click.group(cls=MinerGroup)
def daemon() -> None:
    """Start or stop the daemon, or read its log."""


@daemon.command()
def start() -> None:
    """Start the daemon, unless it runs already."""
    _start()


@daemon.command()
def stop() -> None:
    """Stop the daemon and its children. Runs at work are left interrupted."""
    info = stop_daemon(os.environ)
    emit({"daemon": info}, lambda: [f"minerd has stopped (pid {info['pid']})."])


@daemon.command()
def restart() -> None:
    """Stop the daemon and start it, unless that would interrupt a run."""
    stop_if_running(os.environ)
    _start()


@daemon.command()
@click.option("--lines", "-n", default=50, type=click.IntRange(min=1), help="How many events.")
def logs(lines: int) -> None:
    """Print the end of the daemon's log."""
    path, events = Places().log, []
    with suppress(FileNotFoundError), open(path, "rb") as log:
        for line in deque(log, lines):
            with suppress(ValueError):  # A crash can leave half a line.
                events.append(json.loads(line))
    emit({"path": path, "events": events}, lambda: map(_event, events or []))


def _event(event: Json) -> str:
    fields = dict(event)
    lead = f"{fields.pop('time')[:19]}Z {fields.pop('level'):<7} {fields.pop('event')}"
    return " ".join([lead, *(f"{name}={value}" for name, value in fields.items())])


def _start() -> None:
    with Connection() as connection:
        info = connection.call("daemon.status")["daemon"]
    emit({"daemon": info}, lambda: [f"minerd {info['version']} is running (pid {info['pid']})."])


def stop_if_running(environment: Mapping[str, str]) -> None:
    """Refuses if that would interrupt work."""
    try:
        stop_daemon(environment, if_idle=True)
    except DaemonUnavailable as error:
        if "pid" in error.details:  # It runs, but does not answer.
            raise


def stop_daemon(environment: Mapping[str, str], *, if_idle: bool = False) -> dicts.DaemonInfo:
    import psutil

    with Connection(environment, start=False, handshake=False) as connection:
        process = None
        with suppress(psutil.Error):  # It may be in another container.
            process = psutil.Process(connection.call("daemon.status")["daemon"]["pid"])
        info = connection.call("daemon.stop", {"ifIdle": if_idle})
        connection.wait_closed()
    # It is no child of this process, so nothing signals its end.
    deadline = time.monotonic() + _EXIT_SECONDS
    with suppress(psutil.Error):
        while process and process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
    return info
