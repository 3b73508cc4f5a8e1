"""`miner daemon`."""

import json
import os
import select
from collections import deque
from collections.abc import Mapping
from contextlib import ExitStack, suppress

import click

from minerd_client._connection import Connection
from minerd_client._messages import Json
from minerd_client.cli.output import MinerGroup, emit
from minerd_protocol import _dicts as dicts
from minerd_protocol._places import Places
from minerd_protocol.errors import DaemonUnavailable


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
    with suppress(DaemonUnavailable):
        stop_daemon(os.environ, if_idle=True)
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


def stop_daemon(environment: Mapping[str, str], *, if_idle: bool = False) -> dicts.DaemonInfo:
    with Connection(environment, start=False, handshake=False) as connection, ExitStack() as stack:
        pid, exits = connection.call("daemon.status")["daemon"]["pid"], []
        # Where there are no pidfds, the closing of the connection is the last sign of life.
        with suppress(AttributeError, OSError):
            exits.append(os.pidfd_open(pid))
            stack.callback(os.close, exits[0])
        info = connection.call("daemon.stop", {"ifIdle": if_idle})
        connection.wait_closed()
        if exits:
            select.select(exits, [], [])
    return info
