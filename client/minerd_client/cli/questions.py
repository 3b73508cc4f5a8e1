"""Asks on a terminal for what a run still needs, one question at a time."""

from typing import Any

import click

from minerd_client._connection import Connection
from minerd_client.cli.options import POSITIVE, OptionValues
from minerd_client.cli.output import complain, tell
from minerd_protocol import _dicts as dicts
from minerd_protocol._names import check_name
from minerd_protocol._wording import plan_text, project_text
from minerd_protocol._wording.formats import plural, printable
from minerd_protocol._wording.goals import STANDING_GOAL
from minerd_protocol.errors import InvalidParams

_PROJECTS_OFFERED = 9
_DOUBTS_ASKED = 5


def ask(question: str, default: Any, **how: Any) -> Any:
    shown = printable(default) if isinstance(default, str) else default
    return click.prompt(question, default=shown, err=True, **how)


def ask_goal() -> str | None:
    tell(["What do you want to find out? Enter takes the standing goal:", f"  {STANDING_GOAL}"])
    return str(ask("Goal", "", show_default=False)).strip() or None


def ask_analyst(connection: Connection, given: OptionValues, before: str | None = None) -> None:
    """For a run that has its cut or its selection already. `before` is the analyst that it had."""
    offer = connection.call("run.analysts")
    given["analyst"] = given["analyst"] or offer["configured"]
    if not given["analyst"]:
        given["analyst"] = choose_analyst(offer, before or offer["suggested"])
    ask_command(offer, given)
    given["concurrency"] = given["concurrency"] or ask(
        "Analysis tasks at once", offer["concurrency"], type=POSITIVE
    )


def choose_analyst(offer: dicts.AnalystOffer, default: str | None) -> dicts.Analyst:
    tell(plan_text.analysts(offer["installed"]))
    names = dict.fromkeys(filter(None, [*(each["name"] for each in offer["installed"]), default]))
    chosen: dicts.Analyst = ask(
        "Analyst", default, type=click.Choice(names, case_sensitive=False), show_choices=False
    )
    return chosen


def ask_command(offer: dicts.AnalystOffer, given: OptionValues) -> None:
    needs_one = "command" in takes(offer, given["analyst"])
    if needs_one and not given["command"] and not offer["command"]:
        given["command"] = ask("Command that answers a prompt on stdin", None)


def takes(offer: dicts.AnalystOffer, analyst: str | None) -> list[str]:
    return next((each["options"] for each in offer["installed"] if each["name"] == analyst), [])


def choose_size(sizes: list[dicts.CutSize], default: dicts.Detail) -> dicts.Detail:
    tell(["", plan_text.DETAIL_QUESTION])
    tell(f"  {number}  {plan_text.size(each)}" for number, each in enumerate(sizes, 1))
    details = [each["detail"] for each in sizes]
    answers = {str(n): d for n, d in enumerate(details, 1)} | {d: d for d in details}
    choices = click.Choice(answers, case_sensitive=False)
    return answers[ask("Detail", default, type=choices, show_choices=False)]


def choose_detail(default: dicts.Detail) -> dicts.Detail:
    tell(f"  {name:<13}{what}" for name, what in plan_text.DETAILS.items())
    choices = click.Choice(plan_text.DETAILS, case_sensitive=False)
    chosen: dicts.Detail = ask("Detail", default, type=choices, show_choices=False)
    return chosen


def approve(question: str, *, default: bool) -> None:
    click.confirm(printable(question), default=default, abort=True, err=True)


def ask_name(default: str) -> str:
    return str(ask("Name of this run", default, value_proc=_name))


def _name(typed: str) -> str:
    try:
        return check_name(typed)
    except InvalidParams as error:
        raise click.BadParameter(f"{error.message} {error.hint}") from None


def ask_project(connection: Connection, given: OptionValues, projects: list[dicts.Project]) -> None:
    """Enter keeps those that `given` has."""
    largest = sorted(projects, key=lambda project: -project["bytes"])[:_PROJECTS_OFFERED]
    offered = {str(number): project for number, project in enumerate(largest, 1)}
    tell(f"  {n}  {p['path']} ({plural(p['sessions'], 'session')})" for n, p in offered.items())
    kept = list(given["projects"]) or ["."]
    default = "all" if given["all_projects"] else printable(", ".join(kept))
    while True:
        answer = ask("Project (a number, a folder or all)", default).strip()
        given["all_projects"] = answer.lower() == "all"
        if given["all_projects"]:
            given["projects"] = []
            return
        named = [offered[answer]["path"] if answer in offered else answer]
        given["projects"] = kept if answer == default else named
        wanted: dicts.PreviewParams = {
            "selection": {"projects": given["projects"]},
            "workers": given["workers"],
        }
        try:
            coverage = connection.call("run.preview", wanted)
        except InvalidParams as error:
            complain(error.message, error.hint)
            continue
        added = ask_doubted(coverage)
        given["projects"] = [*given["projects"], *added]
        if coverage["sessions"] or added:
            return
        tell([f"{answer} has no sessions."])


def ask_doubted(coverage: dicts.Coverage) -> list[str]:
    """Where there are too many to ask about, the confirmation says how to add them."""
    if len(coverage["mayBelong"]) > _DOUBTS_ASKED:
        return []
    tell(project_text.may_belong(coverage))
    paths = (each["path"] for each in coverage["mayBelong"])
    return [path for path in paths if click.confirm(printable(f"Add {path}?"), err=True)]


def ask_timeframe(connection: Connection, given: OptionValues) -> None:
    default = " to ".join(filter(None, [given["since"] or "all", given["until"]]))
    while True:
        answer = ask("Timeframe (such as 30d, or 2026-10 to 2026-11)", default)
        if answer == default:
            return
        since, _, until = answer.replace("..", " to ").partition(" to ")
        given["since"], given["until"] = since.removeprefix("since "), until or None
        selection: dicts.Selection = {"since": given["since"], "until": given["until"]}
        try:
            connection.call("run.preview", {"selection": selection, "workers": given["workers"]})
        except InvalidParams as error:
            complain(error.message, error.hint)
        else:
            return
