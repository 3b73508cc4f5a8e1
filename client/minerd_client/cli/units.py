"""The daemon as a systemd user service."""

import os
import re
import shlex
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from minerd_client.cli.daemon import stop_daemon, stop_if_running
from minerd_client.cli.installed import daemon_command, place_variables, run_manager
from minerd_protocol._places import Places
from minerd_protocol.errors import BadConfig

_TIMER = "minerd-archive.timer"
_UNITS = ("minerd.service", "minerd.socket", "minerd-archive.service", _TIMER)


class Systemd:
    to_enable = (
        f"systemctl --user daemon-reload && systemctl --user enable --now minerd.socket {_TIMER}"
    )

    def __init__(self) -> None:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self._folder = config / "systemd/user"
        self.paths = [self._folder / name for name in _UNITS]

    def write(self) -> None:
        texts = {path: _unit(path.name) for path in self.paths}
        self._folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            path.write_text(text, encoding="utf-8")
        places = Places()
        places.make_state_folder()
        note = Path(places.service_socket)
        note.touch(0o600)
        note.write_bytes(os.fsencode(places.socket))

    def enable(self) -> str | None:
        """Returns what stood in the way, if anything did."""
        if obstacle := _systemctl("daemon-reload"):
            return obstacle
        stop_if_running(os.environ)  # It listens where systemd is about to.
        started = "minerd.socket", _TIMER
        return _systemctl("enable", *started) or _systemctl("restart", *started)

    def remove(self, paths: list[Path]) -> None:
        if _systemctl("is-active", "minerd.service") is None:
            stop_daemon(os.environ, if_idle=True)
        _systemctl("disable", "--now", *(path.name for path in paths))
        links = "sockets.target.wants/minerd.socket", f"timers.target.wants/{_TIMER}"
        for path in [*paths, *map(self._folder.joinpath, links), Path(Places().service_socket)]:
            path.unlink(missing_ok=True)
        _systemctl("daemon-reload")

    def program(self) -> str | None:
        """What the installed service starts."""
        with suppress(OSError, ValueError):
            if start := re.search("(?m)^ExecStart=(.+)", self.paths[0].read_text("utf-8")):
                program = shlex.split(start[1])[0]
                return program.replace("%h", os.path.expanduser("~")).replace("%%", "%")
        return None

    def fault(self) -> str | None:
        if re.search("(?m)^(NoNewPrivileges|RestrictSUIDSGID)=y", self.paths[0].read_text("utf-8")):
            return "the unit has restrictions that break programs such as tar and snaps"
        return None

    def starts_at_login(self) -> bool:
        return (self._folder / _TIMER).exists()


def _unit(name: str) -> str:
    places, variables = Places(), place_variables()
    start = [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    start.append(f"ExecStart={' '.join(map(_quoted, daemon_command()))}")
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


def _systemctl(*arguments: str) -> str | None:
    return run_manager("systemctl", "--user", *arguments)
