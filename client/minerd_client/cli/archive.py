"""`miner archive`, and the offer of it that other commands make."""

import sys
import termios
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast

import click

from minerd_client._connection import Connection
from minerd_client.cli import options
from minerd_client.cli.managers import starts_at_login
from minerd_client.cli.output import (
    FAILED,
    MinerGroup,
    complain,
    emit,
    on_terminal,
    tell,
    wants_json,
)
from minerd_client.cli.progress import showing_progress
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import archive_text
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import ConfirmationNeeded, MinerError

_NEEDS_SERVICE = (
    "It stays current while the daemon runs. `miner service install` has that start at login."
)


@click.group(cls=MinerGroup, invoke_without_command=True)
@click.pass_context
def archive(ctx: click.Context) -> None:
    """Keep a copy of every session, for when its harness deletes it."""
    if ctx.invoked_subcommand is None:
        _show_status()


@archive.command("on")
@options.workers
@click.option("--yes", "-y", is_flag=True, help="Agree without being asked.")
def turn_on(workers: int | None, yes: bool) -> None:
    """Copy every session now, and keep the copies current."""
    with options.connect() as connection:
        try:
            with showing_progress(connection):
                synced = connection.call("archive.on", {"confirmed": yes, "workers": workers})
        except ConfirmationNeeded:
            if not on_terminal():
                raise
            if not _agrees():
                raise ConfirmationNeeded("The archive stays off.") from None
            with showing_progress(connection):
                synced = connection.call("archive.on", {"confirmed": True, "workers": workers})
    notes = [*archive_text.CONSENT.splitlines()[1:]] * yes + _service_note()
    _finish(synced, [*archive_text.status(synced), *notes])


@archive.command("off")
def turn_off() -> None:
    """Stop copying. The copies stay, and are still mined and searched."""
    with options.connect_with_progress() as connection:
        found = connection.call("archive.off")
    emit(found, lambda: archive_text.status(found))


@archive.command()
def status() -> None:
    """Show its size and span, and how many sessions live only there."""
    _show_status()


@archive.command()
@click.option("--include-forgotten", is_flag=True, help="Copy forgotten sessions again too.")
@options.workers
def sync(include_forgotten: bool, workers: int | None) -> None:
    """Copy what is new or changed now, and check every copy."""
    with options.connect_with_progress() as connection:
        params: dicts.ArchiveSyncParams = {
            "includeForgotten": include_forgotten,
            "workers": workers,
        }
        synced = connection.call("archive.sync", params)
    copied = f"Copied {plural(synced['copied'], 'session')}."
    _finish(synced, [copied, *list(archive_text.status(synced))[1:]])


@archive.command()
@click.option(
    "--project", "projects", metavar="DIR", multiple=True, help="A folder or a name. Repeatable."
)
@click.option(
    "--session", "sessions", metavar="ID", multiple=True, help="An id or a file. Repeatable."
)
@click.option("--harness", "harnesses", metavar="NAME", multiple=True, help="Repeatable.")
@click.option("--since", metavar="T", help="Such as 7d, yesterday or 2026-11.")
@click.option("--until", metavar="T", help="A date includes that day.")
@click.option("--all", is_flag=True, help="Everything.")
@click.option("--earlier-versions", is_flag=True, help="Only what rewrites left behind.")
@click.option("--dry-run", is_flag=True, help="Only show what would be removed.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def forget(earlier_versions: bool, dry_run: bool, yes: bool, **filters: Any) -> None:
    """Remove sessions from the archive and the search index.

    A session must fit each kind of option that is given, and lie wholly within the timeframe.
    """
    params = cast(dicts.ArchiveForgetParams, {**filters, "earlierVersions": earlier_versions})
    with options.connect() as connection:
        with showing_progress(connection):
            plan = connection.call("archive.forget", {**params, "dryRun": True})
        if dry_run:
            nothing = ["Nothing in the archive matches."] * (not plan["sessions"])
            return emit(plan, lambda: [*nothing, *archive_text.to_forget(plan)])
        if yes or on_terminal() or not plan["sessions"]:
            tell(archive_text.to_forget(plan))
        if plan["sessions"] and not yes and on_terminal():
            if not (yes := click.confirm("Forget them?", err=True)):
                raise ConfirmationNeeded("Nothing was removed.")
            params["planId"] = plan["planId"]
        done = connection.call("archive.forget", {**params, "confirmed": yes})
    return emit(done, lambda: archive_text.to_forget(done))


def offer_archive(connection: Connection, *, may_ask: bool = True) -> None:
    """Whatever comes of it, the command that makes the offer has done its own work."""
    asking = may_ask and on_terminal() and not wants_json()
    expiries: Sequence[dicts.Expiry] = []
    with suppress(MinerError), showing_progress(connection):  # The daemon may be an older one.
        expiries = connection.call("archive.offer", {"asking": asking})["expiries"]
    if not expiries:
        return None
    tell(["", *map(archive_text.expiry, expiries)])
    if not asking:
        return tell([archive_text.HOW_TO_KEEP])
    return ask_for_archive(connection)


def ask_for_archive(connection: Connection) -> None:
    try:
        if not _agrees():
            return tell(["It stays off. `miner archive on` turns it on later."])
        with showing_progress(connection):
            synced = connection.call("archive.on", {"confirmed": True})
        kept = f"The archive is on: {archive_text.holdings(synced)}."
        tell([kept, *archive_text.troubles(synced), *_service_note()])
    except click.Abort:
        tell([""])
    except MinerError as error:
        complain(error.message, error.hint)


def _agrees() -> bool:
    # An answer that was typed ahead, as during a run, was meant for something else.
    termios.tcflush(sys.stdin, termios.TCIFLUSH)
    tell([archive_text.CONSENT])
    return click.confirm("Turn the archive on?", err=True)


def _show_status() -> None:
    with options.connect_with_progress() as connection:
        found = connection.call("archive.status")
    emit(found, lambda: [*archive_text.status(found), *_service_note() * found["on"]])


def _service_note() -> list[str]:
    return [] if starts_at_login() else [_NEEDS_SERVICE]


def _finish(synced: dicts.ArchiveSynced, lines: list[str]) -> None:
    emit(synced, lambda: lines)
    if synced["problems"]:
        hint = "Earlier copies are as they were. Mend the cause, then run `miner archive sync`."
        complain(f"{plural(len(synced['problems']), 'session')} could not be kept.", hint)
        click.get_current_context().exit(FAILED)
