"""The groups of options that commands share, and the params that they become."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict, TypeVar

import click

from minerd_client._connection import Connection
from minerd_client.cli.output import on_terminal
from minerd_client.cli.progress import showing_progress
from minerd_protocol import _dicts as dicts
from minerd_protocol._known import ANALYST_NAMES

F = TypeVar("F", bound=Callable[..., Any])


class OptionValues(TypedDict):
    """The values of the shared arguments and options. A command has those that it declares."""

    reference: str
    goal: str | None
    agent: str | None
    workers: int | None
    concurrency: int | None
    delegates: bool
    yes: bool
    projects: Sequence[str]
    all_projects: bool
    exclude_projects: Sequence[str]
    exclude: Sequence[str]
    since: str | None
    until: str | None
    harnesses: Sequence[str]
    skip_unsupported: bool
    matching: str | None
    workdir: str | None
    name: str | None
    detail: dicts.Detail | None
    task_tokens: int | None
    no_redact: bool
    analyst: dicts.Analyst | None
    model: str | None
    command: str | None
    max_cost: float | None
    detach: bool
    previous_runtime_stopped: bool
    workers_finished: bool


POSITIVE = click.IntRange(min=1)
_FOLDER = click.Path(file_okay=False, readable=False)


def group(*options: Callable[[F], F]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


agent = click.option(
    "--agent", metavar="ID", envvar="PI_SESSION_ID", help="The agent that owns the run."
)
workers = click.option(
    "--workers", type=POSITIVE, metavar="N", help="The most processes that read sessions."
)
concurrency = click.option(
    "--concurrency", type=POSITIVE, metavar="N", help="The most analysis tasks at once."
)
delegates = click.option(
    "--delegates", is_flag=True, help="Allow a coordinator to hand tasks to its delegates."
)
yes = click.option("--yes", "-y", is_flag=True, help="Ask nothing: take defaults and confirm.")

selection = group(
    click.option(
        "--project",
        "projects",
        type=_FOLDER,
        metavar="DIR",
        multiple=True,
        help="A project's folder or name. Repeatable. [default: .]",
    ),
    click.option("--all-projects", is_flag=True, help="Every project."),
    click.option(
        "--exclude-project",
        "exclude_projects",
        type=_FOLDER,
        metavar="DIR",
        multiple=True,
        help="Leave out a project. Repeatable.",
    ),
    click.option(
        "--exclude", metavar="SESSION_ID", multiple=True, help="Leave out a session. Repeatable."
    ),
    click.option("--since", metavar="T", help="Such as 7d, 2 weeks, yesterday or 2026-11."),
    click.option("--until", metavar="T", help="A date includes that day."),
    click.option(
        "--harness", "harnesses", metavar="NAME", multiple=True, help="Only this harness's history."
    ),
    click.option(
        "--skip-unsupported", is_flag=True, help="Go on without sessions in an unknown format."
    ),
    click.option(
        "--matching",
        metavar="QUERY",
        help="Only the turns that a search finds, and their neighbours.",
    ),
)
place = group(
    click.option(
        "--workdir",
        type=_FOLDER,
        metavar="DIR",
        help="Where the run's folder goes. [default: ~/llm_session_analyze]",
    ),
    click.option("--name", metavar="N", help="The first part of the folder's name."),
)
cut = group(
    workers,
    click.option(
        "--detail",
        type=click.Choice(["prompts", "conversation", "standard", "full"]),
        help="How much of each session to keep. [default: standard]",
    ),
    click.option(
        "--task-tokens",
        type=click.IntRange(min=2000),
        metavar="N",
        help="The size of a task. [default: 32000]",
    ),
    click.option("--no-redact", is_flag=True, help="Keep secrets in the snippets."),
)
analyst = group(
    click.option(
        "--analyst",
        type=click.Choice(ANALYST_NAMES),
        help="Who does the tasks. [default: signals]",
    ),
    click.option(
        "--model", metavar="P/ID", help="For pi, claude or codex. [default: that program's own]"
    ),
    click.option("--command", metavar="CMD", help="For command: reads stdin, answers on stdout."),
    click.option(
        "--max-cost",
        type=click.FloatRange(min=0),
        metavar="USD",
        help="For pi, claude or codex: stop at this cost.",
    ),
    delegates,
    concurrency,
    yes,
    click.option("--detach", is_flag=True, help="Leave the run to the daemon and return."),
)
assertions = group(
    click.option(
        "--previous-runtime-stopped",
        is_flag=True,
        help="Vouch that a runtime which minerd cannot see has stopped.",
    ),
    click.option("--workers-finished", is_flag=True, help="Vouch that no delegate still works."),
)


def add_analyst(request: dicts.AnalystChoice, given: OptionValues) -> None:
    request |= {
        "analyst": given["analyst"],
        "delegates": given["delegates"],
        "model": given["model"],
        "command": given["command"],
        "maxCost": given["max_cost"],
        "askApproval": on_terminal() and not given["yes"],
    }


def run_params(run_id: str, coverage_id: str, given: OptionValues) -> dicts.PlanParams:
    request: dicts.PlanParams = {
        "run": run_id,
        "coverageId": coverage_id,
        "goal": given["goal"],
        "workdir": given["workdir"],
        "name": given["name"],
        "detail": given["detail"],
        "taskTokens": given["task_tokens"],
        "redact": not given["no_redact"],
    }
    add_analyst(request, given)
    return request


def selection_params(given: OptionValues) -> dicts.PreviewParams:
    selection: dicts.Selection = {
        "projects": given["projects"],
        "allProjects": given["all_projects"],
        "excludeProjects": given["exclude_projects"],
        "excludeSessions": given["exclude"],
        "since": given["since"],
        "until": given["until"],
        "harnesses": given["harnesses"],
        "skipUnsupported": given["skip_unsupported"],
    }
    if given["matching"] is not None:  # A daemon of the first release would refuse the field.
        selection["matching"] = query([given["matching"]])
    return {
        "selection": selection,
        "workers": given["workers"],
        "concurrency": given["concurrency"],
    }


def query(words: Sequence[str]) -> str:
    """Among several arguments, one with a space was quoted, and so is a phrase."""
    is_phrase = [len(words) > 1 and " " in word and '"' not in word for word in words]
    text = " ".join(f'"{w}"' if quoted else w for w, quoted in zip(words, is_phrase, strict=True))
    return text.encode(errors="replace").decode()  # An argument need not be UTF-8.


def connect(agent_id: str | None = None) -> Connection:
    return Connection(agent={"agentId": agent_id} if agent_id else None)


@contextmanager
def connect_with_progress(agent_id: str | None = None) -> Iterator[Connection]:
    with connect(agent_id) as connection, showing_progress(connection):
        yield connection


def lasting(reference: str, run_id: str) -> str:
    """A name for the same run later on. `last` moves, and a folder's id may be unknown here."""
    return reference if "/" in reference or os.path.isdir(reference) else run_id
