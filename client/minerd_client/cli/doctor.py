"""`miner doctor`."""

import os
import re
import shutil
import stat
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

import click

from minerd_client._connection import Connection
from minerd_client.cli.archive import offer_archive
from minerd_client.cli.hosts import all_hosts
from minerd_client.cli.managers import installed_managers, starts_at_login
from minerd_client.cli.output import FAILED, MinerCommand, emit, on_terminal, wants_json
from minerd_client.cli.progress import showing_progress
from minerd_protocol import VERSION
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import archive_text
from minerd_protocol._wording.formats import NOT_WATCHED, also_sent, no_history, plural
from minerd_protocol.errors import BadConfig, MethodNotFound, MinerError, VersionMismatch

_PATIENCE_SECONDS = 20
_INSTALL_PI = "For `--analyst pi` and /miner: npm install -g @earendil-works/pi-coding-agent"


class Check(NamedTuple):
    name: str
    status: Literal["ok", "warning", "error"]
    detail: str
    remedy: str = ""


@click.command(cls=MinerCommand)
@click.pass_context
def doctor(ctx: click.Context) -> None:
    """Check the daemon, your history, your agents, the service and the archive."""
    checks = [*_daemon(), _pi(), *_hosts(), *_service()]
    ok = all(check.status != "error" for check in checks)
    emit({"ok": ok, "checks": [check._asdict() for check in checks]}, lambda: _describe(checks))
    if ok and on_terminal() and not wants_json():  # Elsewhere the check has said it all.
        with suppress(MinerError), Connection() as connection:
            offer_archive(connection)
    ctx.exit(0 if ok else FAILED)


def _describe(checks: list[Check]) -> Iterator[str]:
    for check in checks:
        yield f"{check.status:<9}{check.name:<10}{check.detail}".replace("\n", "\n" + " " * 19)
        if check.remedy:
            yield f"{'':<19}{check.remedy}"


def _daemon() -> Iterator[Check]:
    try:
        with suppress(VersionMismatch, BadConfig), Connection():
            pass  # The handshake has an outdated daemon give way.
        with Connection(handshake=False) as bare:
            daemon = bare.call("daemon.status")["daemon"]
        yield Check("daemon", "ok", f"running (pid {daemon['pid']})")
        yield _socket(daemon["socket"])
        with Connection() as connection, showing_progress(connection):
            if connection.call("daemon.status")["daemon"].get("outdated"):
                detail = "minerd was upgraded while this daemon was at work"
                yield Check("versions", "warning", detail, "It gives way once it is idle.")
            elif daemon["version"] == VERSION:
                yield Check("versions", "ok", f"client and daemon are both {VERSION}")
            else:
                detail = f"the client is {VERSION} and the daemon {daemon['version']}"
                yield Check("versions", "warning", detail, "Run `miner daemon restart`.")
            yield from _sources(connection.call("source.list")["sources"])
            yield from _archive(connection)
            for broken in connection.call("run.list", {"limit": 1})["broken"]:
                yield Check("runs", "warning", broken["message"], broken["hint"])
            yield from _analysts(connection)
    except MinerError as error:
        name = "versions" if isinstance(error, VersionMismatch) else "daemon"
        yield Check(name, "error", error.message, error.hint)


def _socket(path: str) -> Check:
    folder = os.path.dirname(path)
    if os.stat(folder).st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        return Check("socket", "error", f"others can write to {folder}", f"chmod 700 {folder}")
    if os.stat(path).st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return Check("socket", "warning", f"others can open {path}", f"chmod 600 {path}")
    return Check("socket", "ok", f"{path} is private")


def _sources(sources: list[dicts.SourceDetail]) -> Iterator[Check]:
    if not any(source["sessions"] or source["problems"] for source in sources):
        yield Check("sources", "warning", *no_history(sources))
        return
    for source in sources:
        detail = f"{source['path']}: {plural(source['sessions'], 'session')}"
        if failure := source.get("watchFailure"):
            yield Check("watching", "warning", f"{source['path']}: {NOT_WATCHED}", failure)
        if source["problems"]:
            detail += f", {plural(len(source['problems']), 'problem')}"
            yield Check("sources", "warning", detail, "`miner sources` names each file and line.")
        elif source["exists"] or source["sessions"]:
            yield Check("sources", "ok", detail)
        elif not source["optional"]:
            detail = f"{source['path']} does not exist ({source['origin']})"
            yield Check("sources", "warning", detail, "Create it, or remove what names it.")


def _archive(connection: Connection) -> Iterator[Check]:
    """To do without it is the user's choice, and no fault."""
    try:
        found = connection.call("archive.status")
    except MethodNotFound:  # The check of the versions has the remedy.
        return
    except MinerError as error:
        yield Check("archive", "error", error.message, error.hint)
        return
    if troubles := list(archive_text.troubles(found)):
        yield Check("archive", "warning", "\n".join(troubles), "See `miner archive status`.")
    elif found["on"] and not starts_at_login():
        detail = f"on, {archive_text.holdings(found)}, but nothing starts the daemon at login"
        yield Check("archive", "warning", detail, "Run `miner service install`.")
    elif found["on"]:
        yield Check("archive", "ok", f"on, {archive_text.holdings(found)}")
    elif found["expiries"]:
        detail = "off. " + "\n".join(map(archive_text.expiry, found["expiries"]))
        yield Check("archive", "ok", detail, archive_text.HOW_TO_KEEP)


def _analysts(connection: Connection) -> Iterator[Check]:
    """Nobody needs both, so one that is not installed is no fault."""
    for name in ("claude", "codex"):
        if not (program := shutil.which(name)):
            continue
        found = f"{program}, version {_version(program) or 'unknown'}"
        try:
            info = connection.call("run.model", {"analyst": name})
        except MinerError as error:
            yield Check(name, "warning", f"{found}\n{error.message}", error.hint)
            continue
        login = " on your subscription" * bool(info["terms"] and info["terms"]["subscription"])
        added = also_sent(info["terms"])
        detail = f"{found}\n`--analyst {name}` uses {info['model']}{login}"
        yield Check(name, "ok", detail, added and f"It also sends {added}.")


def _pi() -> Check:
    if not (program := shutil.which("pi")):
        return Check("pi", "warning", "not on PATH", _INSTALL_PI)
    if version := _version(program):
        return Check("pi", "ok", f"{program}, version {version}")
    return Check("pi", "warning", f"{program} does not start", "Pi needs Node 22.19 or newer.")


def _version(program: str) -> str | None:
    """None if the program does not start."""
    with suppress(OSError, subprocess.SubprocessError):
        said = subprocess.check_output(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            timeout=_PATIENCE_SECONDS,
        )
        # Warnings come first.
        numbers = re.findall(r"\b\d+\.\d+\.[\w.+-]{1,30}", said.decode(errors="replace"))
        return numbers[-1] if numbers else "unknown"
    return None


def _hosts() -> Iterator[Check]:
    """To do without is the user's choice, and no fault."""
    for host in all_hosts():
        name, command = f"in {host.name}", f"`miner setup {host.name}`"
        try:
            if not host.is_set_up():
                if host.is_installed():
                    yield Check(name, "ok", "not set up", f"{command} adds {host.gets}.")
            elif fault := host.fault():
                yield Check(name, "warning", fault, f"Run {command}.")
            else:
                yield Check(name, "ok", f"{host.title} has {host.gets}")
        except BadConfig as error:
            yield Check(name, "warning", error.message, error.hint)


def _service() -> Iterator[Check]:
    for manager in installed_managers():
        if not (program := manager.program()):
            continue
        again = "Run `miner service install` again."
        if not os.path.exists(program):
            yield Check("service", "error", f"it starts {program}, which does not exist", again)
        elif fault := manager.fault():
            yield Check("service", "warning", fault, again)
        else:
            yield Check("service", "ok", f"installed for {program}")
