"""`miner projects` and its subcommands."""

import click

from minerd_client.cli import options
from minerd_client.cli.output import MinerGroup, emit, table
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import describe_harnesses, format_size, no_history

_FOLDER = click.Path(readable=False)


@click.group(cls=MinerGroup, invoke_without_command=True)
@options.workers
@click.pass_context
def projects(ctx: click.Context, workers: int | None) -> None:
    """List the projects that have history, or join and rename them."""
    if ctx.invoked_subcommand is None:
        with options.connect_with_progress() as connection:
            found = connection.call("project.list", {"workers": workers})
        emit(found, lambda: _table(found["projects"]) or no_history(found["sources"]))


@projects.command()
@click.argument("project", type=_FOLDER)
@click.argument("others", metavar="OTHER...", nargs=-1, required=True, type=_FOLDER)
def join(project: str, others: tuple[str, ...]) -> None:
    """Count each OTHER as part of PROJECT.

    Each is a folder or a project's name. After a move, PROJECT is the new folder and OTHER the old.
    """
    with options.connect_with_progress() as connection:
        _show(connection.call("project.join", {"project": project, "others": others}))


@projects.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
def split(folder: str) -> None:
    """Count DIR as a project of its own."""
    with options.connect_with_progress() as connection:
        _show(connection.call("project.split", {"project": folder}))


@projects.command()
@click.argument("project", type=_FOLDER)
@click.argument("name")
def rename(project: str, name: str) -> None:
    """Call PROJECT by NAME in lists, statistics and new runs."""
    with options.connect_with_progress() as connection:
        _show(connection.call("project.rename", {"project": project, "name": name}))


@projects.command()
@click.argument("project", type=_FOLDER)
def reset(project: str) -> None:
    """Undo the joins, the split and the name of PROJECT.

    Given a folder that was joined or split off, it undoes only that.
    """
    with options.connect_with_progress() as connection:
        _show(connection.call("project.reset", {"project": project}))


def _show(change: dicts.ProjectChange) -> None:
    emit(change, lambda: _table(change["projects"]) or ["Done. No session of it is left to list."])


def _table(found: list[dicts.Project]) -> list[str]:
    rows = [
        (
            f"{p['sessions']:,}",
            format_size(p["bytes"]),
            run_text.dates(p),
            describe_harnesses(p["sessionsByHarness"]),
            p["name"],
            _folders(p),
        )
        for p in found
    ]
    header = ">Sessions", ">Size", "Dates", "Harness", "Project", "Folder"
    return table(header, rows) if rows else []


def _folders(project: dicts.Project) -> str:
    others = sum(1 for folder in project["folders"] if folder != project["path"])
    return f"{project['path']} and {others:,} more" if others else project["path"]
