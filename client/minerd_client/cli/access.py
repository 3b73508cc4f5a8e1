"""`miner access`."""

from collections.abc import Iterator
from datetime import datetime

import click

from minerd_client.cli import options, questions
from minerd_client.cli.output import MinerGroup, emit, on_terminal, table, tell
from minerd_protocol import _dicts as dicts
from minerd_protocol.errors import ConfirmationNeeded

_project = click.argument(
    "project", metavar="[PROJECT]", required=False, type=click.Path(readable=False)
)


@click.group(cls=MinerGroup, invoke_without_command=True)
@click.pass_context
def access(ctx: click.Context) -> None:
    """List, allow or revoke the projects whose history agents may search."""
    if ctx.invoked_subcommand is None:
        with options.connect() as connection:
            found = connection.call("session.approvals")
        emit(found, lambda: _describe(found["approvals"]))


@access.command()
@_project
@options.yes
def allow(project: str | None, yes: bool) -> None:
    """Let agents search and read the sessions of PROJECT, by default this one."""
    try:
        approval = _allow(project, confirmed=yes)
    except ConfirmationNeeded as needed:
        if not on_terminal():
            raise
        tell([needed.message])
        questions.approve("Allow it?", default=False)
        approval = _allow(needed.details["project"], confirmed=True)
    emit(approval, lambda: [f"Agents may now search and read {approval['project']}."])


def _allow(project: str | None, *, confirmed: bool) -> dicts.ProjectApproval:
    with options.connect_with_progress() as connection:
        return connection.call("session.allow", {"project": project, "confirmed": confirmed})


@access.command()
@_project
@click.option("--all-projects", is_flag=True, help="Every project.")
def revoke(project: str | None, all_projects: bool) -> None:
    """Take back the approval of PROJECT, by default this one."""
    with options.connect_with_progress() as connection:
        gone = connection.call("session.revoke", {"project": project, "allProjects": all_projects})
    lines = [f"Agents may no longer read {each['project']}." for each in gone["approvals"]]
    emit(gone, lambda: lines or ["There was no such approval. `miner access` lists them."])


def _describe(approvals: list[dicts.ProjectApproval]) -> Iterator[str]:
    if not approvals:
        yield "Agents may read no project's history. `miner access allow` lets them read this one."
        return
    rows = (
        (f"{datetime.fromisoformat(each['approvedAt']).astimezone():%Y-%m-%d}", each["project"])
        for each in approvals
    )
    yield from table(("Since", "Agents may search and read"), rows)
