"""`miner status`. It must stay quick, so it loads as little as it can."""

from collections.abc import Iterator

import click

from minerd_client.cli.output import Command, emit, table
from minerd_client.messages import Json
from minerd_client.wire import Connection


@click.command(cls=Command)
def status() -> None:
    """Show the daemon, its agents and its active runs."""
    with Connection(start=False, handshake=False) as connection:
        state = connection.call("daemon.status")
    emit(state, lambda: _describe(state))


def _describe(state: Json) -> Iterator[str]:
    daemon = state["daemon"]
    yield f"minerd {daemon['version']} is running (pid {daemon['pid']}) at {daemon['socket']}"
    if state["agents"]:
        yield ""
        yield from table(
            ("Agent", ">Pid", ">Connections", "Run"),
            (
                (agent["agentId"], agent["pid"] or "-", agent["connections"], agent["runId"] or "-")
                for agent in state["agents"]
            ),
        )
    if not state["runs"]:
        yield "No run is active."
        return
    yield ""
    yield from table(
        ("Run", "State", ">Tasks", "Owner", ">Epoch", "Name"), map(_row, state["runs"])
    )


def _row(run: Json) -> tuple[object, ...]:
    lease, tasks = run["lease"], run["tasks"]
    owner = lease["agent"]["id"] if lease["agent"] else "-"
    done = f"{tasks['done']}/{tasks['total']}"
    return run["runId"], run["state"], done, owner, lease["epoch"], run["name"]
