"""`miner apply` and `undo`."""

import base64
import os
import shlex
import sys
from collections.abc import Iterator, Sequence

import click

from minerd_client.cli import options
from minerd_client.cli.completion import run_argument
from minerd_client.cli.output import MinerCommand, emit, on_terminal, table, tell, wants_json
from minerd_client.cli.review import Review, outcome, show
from minerd_protocol import _dicts as dicts
from minerd_protocol._remedies import from_parts
from minerd_protocol._wording import change_text
from minerd_protocol.errors import ChangeRefused, InvalidParams


@click.command(cls=MinerCommand)
@run_argument
@click.argument("findings", metavar="[FINDING]...", nargs=-1)
@click.option(
    "--as",
    "form",
    type=click.Choice(["rule", "skill"], case_sensitive=False),
    help="What to make. [default: a skill of a chore, else a rule]",
)
@click.option(
    "--to",
    type=click.Path(readable=False),
    metavar="PATH",
    help="A project's folder, a file, or ~ for your own files. [default: the finding's project]",
)
@click.option("--dry-run", is_flag=True, help="Print a patch for `git apply`, and write nothing.")
@click.option("--yes", "-y", is_flag=True, help="Write the named findings without asking.")
def apply(
    reference: str,
    findings: Sequence[str],
    form: dicts.ChangeForm | None,
    to: str | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Make rules and skills of a run's findings.

    It shows each with its evidence and its diff, and writes those that you accept. FINDING is a
    number or an id. Nothing is committed, and `miner undo` takes a change back.
    """
    if not dry_run and not (findings if yes else on_terminal()):
        raise InvalidParams(
            "minerd writes only a change that you have accepted.",
            "See the diffs with --dry-run. Then name the findings that you want, and pass --yes.",
        )
    with options.connect() as connection:
        request: dicts.ProposeParams = {"run": reference, "form": form, "to": to}
        proposed = connection.call("change.propose", request | {"findings": findings})["changes"]
        if findings and (dry_run or yes):
            _stop_at_refusal(proposed)
        if not proposed:
            tell(["No open finding of this run proposes a rule or a skill."])
        if dry_run:
            _print_patch(proposed)
            return
        review = Review(connection, reference, form, to)
        changes = _write(review, proposed) if yes else review.of(proposed)
    emit({"changes": changes}, lambda: ())
    if any(change["applied"] for change in changes) and not wants_json():
        tell(["Nothing was committed. `miner rules` will show if you have to say it again."])


def _stop_at_refusal(proposed: Sequence[dicts.ProposedChange]) -> None:
    for change in proposed:
        if refusal := change["refusal"]:
            message = f"Finding {change['finding']['number']}: {refusal['message']}"
            raise ChangeRefused(message, from_parts(refusal["remedy"], refusal["hint"]))


def _write(review: Review, proposed: Sequence[dicts.ProposedChange]) -> list[dicts.Change]:
    changes = []
    for change in proposed:
        if not wants_json():
            show(change)
        changes.append(review.accept(change))
    return changes


def _print_patch(proposed: Sequence[dicts.ProposedChange]) -> None:
    if wants_json():
        emit({"changes": proposed}, lambda: ())
        return
    for change in proposed:
        if sys.stdout.isatty():
            show(change)
            continue
        exact = change["diffBase64"]
        click.echo(base64.b64decode(exact) if exact else change["diff"].encode(), nl=False)
        tell(outcome(change, f"Finding {change['finding']['number']}: "))
    if root := next((change["root"] for change in proposed if change["files"]), None):
        tell([f"Nothing was written. The patch is for: git -C {shlex.quote(root)} apply"])


@click.command(cls=MinerCommand)
@click.argument("change", required=False)
def undo(change: str | None) -> None:
    """Take back a change that `miner apply` made.

    CHANGE is its id, a unique prefix, or `last`. With none, the changes are listed.
    """
    home = os.path.expanduser("~")
    with options.connect() as connection:
        if not change:
            made = connection.call("change.list")
            emit(made, lambda: _listing(made["changes"], home))
            return
        undone = connection.call("change.undo", {"change": change})
    paths = change_text.paths(undone, home)
    emit(undone, lambda: [f"Change {undone['changeId']} is undone: {paths}", *undone["notes"]])


def _listing(changes: Sequence[dicts.Change], home: str) -> Iterator[str]:
    if not changes:
        yield "No change has been made. `miner apply RUN` makes one."
        return
    rows = (
        [
            change["changeId"],
            (change["appliedAt"] or "")[:10] if change["applied"] else "undone",
            change_text.action(change),
            change_text.paths(change, home),
        ]
        for change in changes
    )
    yield from table(("Change", "Made", "What", "Files"), rows)
