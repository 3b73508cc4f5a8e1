"""`miner rules`."""

import os
import shutil
from collections.abc import Iterable, Iterator
from functools import partial

import click

from minerd_client.cli import options
from minerd_client.cli.output import MinerCommand, emit, table, warn
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import rules_text
from minerd_protocol._wording.formats import Heading, from_home

_QUOTES = 3
_NARROWEST_TEXT, _OTHER_COLUMNS = 40, 37


@click.command(cls=MinerCommand)
@click.option(
    "--project",
    metavar="DIR",
    type=click.Path(readable=False),
    help="A project's folder or name. [default: .]",
)
@click.option("--full", is_flag=True, help="Show every quote, and each rule's whole text.")
@options.workers
@options.agent
def rules(project: str | None, full: bool, workers: int | None, agent: str | None) -> None:
    """List the rules and skills in force, and how often you said each again.

    It needs no model and no earlier run.
    """
    with options.connect_with_progress(agent) as connection:
        found = connection.call("change.rules", {"project": project, "workers": workers})
    emit(found, lambda: _describe(found, full))
    warn(found["warnings"])


def _describe(found: dicts.RulesInForce, full: bool) -> Iterator[str]:
    """What was said again comes last, where a long list leaves it on the screen."""
    show = partial(from_home, home=os.path.expanduser("~"))
    if not found["files"] and not found["skills"]:
        yield f"No rule or skill is in force for {show(found['project'])}."
        yield "`miner mine` proposes some from your history."
        return
    for file in found["files"]:
        yield Heading(rules_text.file_facts(file, found, show))
        if own := [rule for rule in found["rules"] if rule["path"] == file["path"]]:
            yield from _table((">Line", "Rule"), ((r["line"], r["text"], r) for r in own), full)
        yield ""
    for folder in dict.fromkeys(map(_folder, found["skills"])):
        skills = [skill for skill in found["skills"] if _folder(skill) == folder]
        yield Heading(f"{show(folder[0])}: skills, found by {folder[1]}")
        rows = ((each["fileTokens"], f"{each['name']}: {each['text']}", each) for each in skills)
        yield from _table((">In use", "Skill"), rows, full)
        yield ""
    for rule in rules_text.said_again(found):
        yield from rules_text.reminders(rule, None if full else _QUOTES, show)
        yield ""
    yield rules_text.summary(found, show)
    yield rules_text.SILENCE


def _folder(skill: dicts.SkillInForce) -> tuple[str, str]:
    return os.path.dirname(os.path.dirname(skill["path"])), rules_text.harnesses(skill["harnesses"])


def _table(
    titles: tuple[str, str], rows: Iterable[tuple[int, str, dicts.RuleInForce]], full: bool
) -> list[str]:
    room = max(_NARROWEST_TEXT, shutil.get_terminal_size().columns - _OTHER_COLUMNS)
    return table(
        ("Since", ">Said", ">Tokens", *titles),
        (
            (
                rule["since"],
                rule["occurrencesSince"] or "-",
                rule["tokens"],
                number,
                text if full else rules_text.clipped(text, room),
            )
            for number, text, rule in rows
        ),
    )
