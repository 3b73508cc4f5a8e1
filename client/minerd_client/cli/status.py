"""`miner status`. It must stay quick, so it loads as little as it can."""

from collections.abc import Iterator

import click

from minerd_client._connection import Connection
from minerd_client._messages import is_older
from minerd_client.cli.output import MinerCommand, emit, table
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import MethodNotFound


@click.command(cls=MinerCommand)
def status() -> None:
    """Show the daemon, its agents, what is at work, and applied rules that came up again."""
    with Connection(start=False, handshake=False) as connection:
        state = connection.call("daemon.status")
        try:
            rules = connection.call("change.reminders")["saidAgain"]
        except MethodNotFound:  # The daemon is older.
            rules = []
    emit({**state, "saidAgain": rules}, lambda: [*_describe(state), *_said_again(rules)])


def _said_again(rules: "list[dicts.CameUp]") -> Iterator[str]:
    if not rules:
        return
    from shlex import quote

    from minerd_protocol._wording import rules_text

    for project in dict.fromkeys(each["project"] for each in rules):
        yield ""
        yield from rules_text.came_up(each for each in rules if each["project"] == project)
        yield f"  For the quotes: miner rules --project {quote(project)}"


def _describe(state: dicts.Status) -> Iterator[str]:
    daemon = state["daemon"]
    yield f"minerd {daemon['version']} is running (pid {daemon['pid']}) at {daemon['socket']}"
    if daemon.get("outdated") or is_older(daemon["version"]):
        yield "minerd was upgraded since. The new version takes over once this daemon is idle."
    if state["agents"]:
        yield ""
        yield from table(
            ("Agent", ">Pid", ">Connections", "Run"),
            (
                (agent["agentId"], agent["pid"] or "-", agent["connections"], agent["runId"] or "-")
                for agent in state["agents"]
            ),
        )
    for research in state.get("research", ()):  # An older daemon has none.
        yield ""
        yield from run_text.facts(_research_facts(research))
    if not state["runs"]:
        yield from [""] if state.get("research") else []
        yield "No run is active."
        return
    for run in state["runs"]:
        lease, agent = run["lease"], run["lease"]["agent"]
        waiting = "waiting for --workers-finished" if run["openAttempts"] else "reaping children"
        yield ""
        yield from run_text.facts(
            [
                ("Run", f"{run['runId']} ({run['state']}), {run['name']}"),
                ("Project", run_text.projects(run)),
                ("Goal", run_text.goal(run)),
                ("Analyst", f"{run['analyst']}, {run_text.tasks(run)} tasks done"),
                ("Owner", agent["id"] if agent else "no agent"),
                ("Held by", f"pid {lease['daemon']['pid']}"),
                ("Clean-up", run["state"] == "cancelling" and waiting),
                ("Open", run_text.open_attempts(run)),
            ]
        )


def _research_facts(research: dicts.ResearchInfo) -> list[tuple[str, object]]:
    from datetime import UTC, datetime

    seconds = (datetime.now(UTC) - datetime.fromisoformat(research["startedAt"])).total_seconds()
    calls = plural(research["toolCalls"], "tool call")
    return [
        ("Research", f"{research['researchId']}, {seconds:.0f} s and {calls} so far"),
        ("Query", research["query"]),
        ("Folder", research["cwd"]),
        ("Agent", research["agentId"]),
        ("Activity", research["activity"]),
    ]
