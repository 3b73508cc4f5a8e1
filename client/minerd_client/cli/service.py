"""`miner service`: the systemd user units."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import click

from minerd_client._connection import Connection
from minerd_client.cli.archive import offer_archive
from minerd_client.cli.daemon import stop_daemon
from minerd_client.cli.output import MinerGroup, emit
from minerd_client.cli.units import TIMER, UNITS, unit_folder
from minerd_protocol._places import Places
from minerd_protocol.errors import (
    BadConfig,
    DaemonUnavailable,
    MinerError,
    RunActive,
    SystemFailure,
)

# The service must use the folders of the client that installs it.
_PLACE_VARIABLES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
_ENABLE = f"systemctl --user daemon-reload && systemctl --user enable --now minerd.socket {TIMER}"


@click.group(cls=MinerGroup)
def service() -> None:
    """Have systemd start the daemon on demand, or at login if the archive is on."""


@service.command()
@click.option("--no-enable", is_flag=True, help="Only write the units.")
def install(no_enable: bool) -> None:
    """Write the user units for this installation, and enable the socket."""
    paths = [unit_folder() / name for name in UNITS]
    try:
        unit_folder().mkdir(parents=True, exist_ok=True)
        for path in paths:
            path.write_text(_unit(path.name), encoding="utf-8")
    except OSError as error:
        raise SystemFailure(f"The units cannot be written: {error}.") from None
    obstacle = "--no-enable was given" if no_enable else _enable()
    result = {"units": list(map(str, paths)), "enabled": obstacle is None, "obstacle": obstacle}
    outcome = f"The socket is not enabled: {obstacle}\nTo enable it: {_ENABLE}"
    emit(result, lambda: [*(f"Wrote {p}" for p in paths), outcome if obstacle else "Enabled."])
    with suppress(MinerError):
        _offer_archive()


@service.command()
def uninstall() -> None:
    """Disable and remove the units. Runs and settings stay."""
    paths = [path for name in UNITS if (path := unit_folder() / name).exists()]
    if paths and _systemctl("is-active", "minerd.service") is None:
        stop_daemon(os.environ, if_idle=True)
    if paths:
        _systemctl("disable", "--now", *(path.name for path in paths))
        for path in paths:
            path.unlink()
        (unit_folder() / "sockets.target.wants/minerd.socket").unlink(missing_ok=True)
        (unit_folder() / "timers.target.wants" / TIMER).unlink(missing_ok=True)
        _systemctl("daemon-reload")
    lines = [f"Removed {path}" for path in paths] or ["The service is not installed."]
    emit({"removed": list(map(str, paths))}, lambda: lines)


def _offer_archive() -> None:
    """A daemon that is started only for this would keep the lock from the service."""
    try:
        with Connection(start=False) as connection:
            offer_archive(connection)
    except DaemonUnavailable:
        with Connection() as connection:
            offer_archive(connection)
        stop_daemon(os.environ, if_idle=True)


def _unit(name: str) -> str:
    places = Places()
    variables = {name: os.environ[name] for name in _PLACE_VARIABLES if os.environ.get(name)}
    if os.environ.get("MINERD_HOME"):
        variables = {"MINERD_HOME": os.path.dirname(places.socket)}
    script = Path(sys.argv[0]).absolute().with_name("minerd")
    command = [str(script)] if script.exists() else [sys.executable, "-P", "-m", "minerd"]
    start = [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    start.append(f"ExecStart={' '.join(map(_quoted, command))}")
    text = (files("minerd_client") / "units" / name).read_text(encoding="utf-8")
    text = re.sub("(?m)^ExecStart=.*/minerd$", lambda _: "\n".join(start), text)
    text = re.sub(
        "(?m)(?<=^ConditionPathExists=).*", lambda _: _literal(places.archive_switch), text
    )
    return re.sub("(?m)(?<=^ListenStream=).*", lambda _: _literal(places.socket), text)


def _literal(value: str) -> str:
    if not value.isprintable():
        raise BadConfig(f"{value!r} cannot stand in a unit file.", "Use a plainer path.")
    return value.replace("%", "%%")


def _quoted(value: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", _literal(value)) + '"'


def _enable() -> str | None:
    """Returns what stood in the way, if anything did."""
    if obstacle := _systemctl("daemon-reload"):
        return obstacle
    try:
        # A daemon that a client started would keep the lock from the service.
        with suppress(DaemonUnavailable):
            stop_daemon(os.environ, if_idle=True)
    except RunActive as error:
        return f"{error.message} Install again when it is done."
    started = "minerd.socket", TIMER
    return _systemctl("enable", *started) or _systemctl("restart", *started)


def _systemctl(*arguments: str) -> str | None:
    if not (program := shutil.which("systemctl")):
        return "systemctl was not found"
    done = subprocess.run([program, "--user", *arguments], capture_output=True, text=True)
    return (done.stderr.strip() or "systemctl failed") if done.returncode else None
