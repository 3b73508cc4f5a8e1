"""`miner setup`."""

from collections.abc import Callable, Iterator
from functools import partial

import click

from minerd_client._connection import Connection
from minerd_client.cli import service
from minerd_client.cli.archive import ask_for_archive
from minerd_client.cli.hosts import all_hosts
from minerd_client.cli.hosts.claude import ClaudeCode
from minerd_client.cli.hosts.codex import Codex
from minerd_client.cli.hosts.host import Host
from minerd_client.cli.hosts.pi import Pi
from minerd_client.cli.managers import installed_managers, own_manager
from minerd_client.cli.output import (
    MinerGroup,
    complain,
    emit,
    on_terminal,
    system_failures,
    tell,
    wants_json,
)
from minerd_client.cli.progress import showing_progress
from minerd_protocol._wording import archive_text
from minerd_protocol.errors import BadConfig, MinerError

_REMOVE = click.option("--remove", is_flag=True, help="Take minerd out again.")
_SERVICE = "It restarts the daemon if that fails, and keeps the archive current."


@click.group(cls=MinerGroup, invoke_without_command=True)
@click.pass_context
def setup(ctx: click.Context) -> None:
    """Add minerd to your coding agents.

    With no command, it offers each one that is installed, the service and the archive.
    """
    if ctx.invoked_subcommand:
        return
    hosts = [host for host in all_hosts() if host.is_installed()]
    if on_terminal() and not wants_json():
        _offer_all(hosts)
        return
    with Connection() as connection:
        archive = connection.call("archive.status")["on"]
    done = {f"miner setup {host.name}": _is_ready(host) for host in hosts}
    done |= {"miner service install": bool(installed_managers()), "miner archive on": archive}
    steps = [{"command": command, "done": is_done} for command, is_done in done.items()]
    emit({"steps": steps}, lambda: _describe(done))


def _describe(done: dict[str, bool]) -> Iterator[str]:
    yield "Without a terminal nothing is asked, and nothing was changed."
    yield from (
        f"{'done' if is_done else 'to do':<7}{command}" for command, is_done in done.items()
    )


def _is_ready(host: Host) -> bool:
    try:
        return host.is_set_up() and not host.fault()
    except BadConfig:  # Setting it up says what is wrong.
        return False


def _offer_all(hosts: list[Host]) -> None:
    """One that fails does not keep the others from being offered."""
    if not hosts:
        tell(["None of Claude Code, Codex and Pi was found."])
    offers: list[Callable[[], None]] = [partial(_offer_host, host) for host in hosts]
    offers.append(_offer_service)
    for offer in offers:
        try:
            with system_failures():
                offer()
        except MinerError as error:
            complain(error.message, error.hint)
    with Connection() as connection:
        with showing_progress(connection):
            found = connection.call("archive.status")
        if found["on"]:
            tell(["The archive is on."])
        else:
            tell(["", *map(archive_text.expiry, found["expiries"])])
            ask_for_archive(connection)
    tell(["", "Next, run `miner mine` in a project. `miner doctor` checks all of this."])


def _offer_host(host: Host) -> None:
    if _is_ready(host):
        tell([f"{host.title} is set up."])
    elif click.confirm(f"Give {host.title} {host.gets}?", default=True, err=True):
        host.add()
        tell([f"  {host.first_step}"])


def _offer_service() -> None:
    if installed_managers():
        tell(["The service is installed."])
    elif click.confirm(f"Install the service? {_SERVICE}", err=True):
        manager = own_manager()
        tell(service.describe(manager, service.install_with(manager)))


@setup.command()
@_REMOVE
def claude(remove: bool) -> None:
    """Give Claude Code minerd's tools, and the skill /miner."""
    _set_up(ClaudeCode(), remove=remove)


@setup.command()
@_REMOVE
def codex(remove: bool) -> None:
    """Give Codex minerd's tools, and a skill that starts them."""
    _set_up(Codex(), remove=remove)


@setup.command()
@_REMOVE
def pi(remove: bool) -> None:
    """Install the Pi extension, with Pi's own package command."""
    _set_up(Pi(), remove=remove)


def _set_up(host: Host, *, remove: bool) -> None:
    paths = [str(path) for path in (host.remove() if remove else host.add())]
    outcome = "Removed." if remove else f"Installed. {host.first_step}"
    result = {"installed": not remove, "path": paths[0], "paths": paths}
    emit(result, lambda: [outcome, *(f"  {path}" for path in paths)])
