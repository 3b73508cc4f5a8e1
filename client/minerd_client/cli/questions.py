"""Asks on a terminal for what a run still needs, one question at a time."""

from typing import Any

import click

from minerd_client._connection import Connection
from minerd_client.cli.options import POSITIVE, OptionValues
from minerd_client.cli.output import complain, tell
from minerd_client.cli.progress import showing_progress
from minerd_protocol import _dicts as dicts
from minerd_protocol._names import check_name
from minerd_protocol._wording import project_text
from minerd_protocol._wording.formats import no_history, plural, printable
from minerd_protocol.errors import InvalidParams, NoSessions

_PROJECTS_OFFERED = 9
_DOUBTS_ASKED = 5


def ask(question: str, default: Any, **how: Any) -> Any:
    shown = printable(default) if isinstance(default, str) else default
    return click.prompt(question, default=shown, err=True, **how)


def ask_missing(
    connection: Connection, given: OptionValues, suggestions: dicts.Suggestions
) -> None:
    """Writes each answer into `given`."""
    # There is no point in any question if there is nothing to mine.
    with showing_progress(connection):
        found = connection.call("project.list", {"workers": given["workers"]})
    if not found["projects"]:
        raise NoSessions(*no_history(found["sources"]))
    given["workdir"] = given["workdir"] or ask("Folder for runs", suggestions["workdir"])
    given["name"] = given["name"] or ask("Name of this run", suggestions["name"], value_proc=_name)
    ask_analyst(connection, given)
    given["workers"] = given["workers"] or ask(
        "Worker processes", suggestions["workers"], type=POSITIVE
    )
    if not given["projects"] and not given["all_projects"]:
        _ask_project(connection, given, found["projects"])
    if not given["since"] and not given["until"]:
        _ask_timeframe(connection, given)
    if not given["goal"]:
        question = "What do you want to find out? (Enter for recurring problems)"
        given["goal"] = ask(question, "", show_default=False)


def ask_analyst(connection: Connection, given: OptionValues, before: str | None = None) -> None:
    offer = connection.call("run.analysts")
    given["analyst"] = given["analyst"] or offer["configured"]
    if not given["analyst"]:
        names = click.Choice(dict.fromkeys([*offer["available"], before or "signals"]))
        given["analyst"] = ask("Analyst", before or "signals", type=names)
    if given["analyst"] == "command" and not given["command"] and not offer["command"]:
        given["command"] = ask("Command that answers a prompt on stdin", None)
    given["concurrency"] = given["concurrency"] or ask(
        "Analysis tasks at once", offer["concurrency"], type=POSITIVE
    )


def approve(question: str, *, default: bool) -> None:
    click.confirm(printable(question), default=default, abort=True, err=True)


def _name(typed: str) -> str:
    try:
        return check_name(typed)
    except InvalidParams as error:
        raise click.BadParameter(f"{error.message} {error.hint}") from None


def _ask_project(
    connection: Connection, given: OptionValues, projects: list[dicts.Project]
) -> None:
    largest = sorted(projects, key=lambda project: -project["bytes"])[:_PROJECTS_OFFERED]
    offered = {str(number): project for number, project in enumerate(largest, 1)}
    tell(f"  {n}  {p['path']} ({plural(p['sessions'], 'session')})" for n, p in offered.items())
    here = connection.call("run.preview", {"workers": given["workers"]})["sessions"]
    while True:
        answer = ask("Project (a number, a folder or all)", "." if here else "all").strip()
        if answer.lower() == "all":
            given["all_projects"] = True
            return
        given["projects"] = [offered[answer]["path"] if answer in offered else answer]
        wanted: dicts.PreviewParams = {
            "selection": {"projects": given["projects"]},
            "workers": given["workers"],
        }
        coverage = connection.call("run.preview", wanted)
        added = _ask_doubted(coverage)
        given["projects"] = [*given["projects"], *added]
        if coverage["sessions"] or added:
            return
        tell([f"{answer} has no sessions."])


def _ask_doubted(coverage: dicts.Coverage) -> list[str]:
    """Where there are too many to ask about, the confirmation says how to add them."""
    if len(coverage["mayBelong"]) > _DOUBTS_ASKED:
        return []
    tell(project_text.may_belong(coverage))
    paths = (each["path"] for each in coverage["mayBelong"])
    return [path for path in paths if click.confirm(printable(f"Add {path}?"), err=True)]


def _ask_timeframe(connection: Connection, given: OptionValues) -> None:
    while True:
        answer = ask("Timeframe (such as 30d, or 2026-10 to 2026-11)", "all")
        since, _, until = answer.replace("..", " to ").partition(" to ")
        given["since"], given["until"] = since.removeprefix("since "), until or None
        selection: dicts.Selection = {"since": given["since"], "until": given["until"]}
        try:
            connection.call("run.preview", {"selection": selection, "workers": given["workers"]})
        except InvalidParams as error:
            complain(error.message, error.hint)
        else:
            return
