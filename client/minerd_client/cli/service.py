"""`miner service`."""

import os
from contextlib import suppress

import click

from minerd_client._connection import Connection
from minerd_client._messages import Json
from minerd_client.cli.archive import offer_archive
from minerd_client.cli.daemon import stop_daemon
from minerd_client.cli.launchd import Launchd
from minerd_client.cli.managers import Manager, installed_managers, own_manager
from minerd_client.cli.output import MinerGroup, emit
from minerd_protocol.errors import DaemonUnavailable, MinerError, RunActive, SystemFailure


@click.group(cls=MinerGroup)
def service() -> None:
    """Have systemd or launchd look after the daemon."""


@service.command()
@click.option("--no-enable", is_flag=True, help="Only write the files.")
@click.option("--launchd", is_flag=True, help="Write a launchd agent, as on macOS by default.")
def install(no_enable: bool, launchd: bool) -> None:
    """Write the service for this installation, and enable it."""
    manager = Launchd() if launchd else own_manager()
    result = install_with(manager, enable=not no_enable)
    emit(result, lambda: describe(manager, result))
    with suppress(MinerError):
        _offer_archive()


def install_with(manager: Manager, *, enable: bool = True) -> Json:
    try:
        manager.write()
    except OSError as error:
        raise SystemFailure(f"The service cannot be written: {error}.") from None
    try:
        obstacle = manager.enable() if enable else "--no-enable was given"
    except RunActive as error:
        obstacle = f"{error.message} Install again when it is done."
    return {"units": list(map(str, manager.paths)), "enabled": not obstacle, "obstacle": obstacle}


def describe(manager: Manager, result: Json) -> list[str]:
    left = f"It is not enabled: {result['obstacle']}\nTo enable it: {manager.to_enable}"
    return [
        *(f"Wrote {path}" for path in manager.paths),
        left if result["obstacle"] else "Enabled.",
    ]


@service.command()
def uninstall() -> None:
    """Disable and remove the service. Runs and settings stay."""
    removed = []
    for manager in installed_managers():
        paths = [path for path in manager.paths if path.exists()]
        manager.remove(paths)
        removed += paths
    lines = [f"Removed {path}" for path in removed] or ["The service is not installed."]
    emit({"removed": list(map(str, removed))}, lambda: lines)


def _offer_archive() -> None:
    """A daemon that is started only for this would keep the socket from the service."""
    try:
        with Connection(start=False) as connection:
            offer_archive(connection)
    except DaemonUnavailable:
        with Connection() as connection:
            offer_archive(connection)
        stop_daemon(os.environ, if_idle=True)
