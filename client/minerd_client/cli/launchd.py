"""The daemon as a launchd agent, for macOS."""

import os
import plistlib
import shlex
from contextlib import suppress
from pathlib import Path
from xml.parsers.expat import ExpatError

from minerd_client.cli.daemon import stop_if_running
from minerd_client.cli.installed import daemon_command, place_variables, run_manager

_LABEL = "local.minerd"
_HOUR = 3600


class Launchd:
    def __init__(self) -> None:
        self._path = Path.home() / f"Library/LaunchAgents/{_LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"
        self.paths = [self._path]
        self.to_enable = shlex.join(["launchctl", "bootstrap", self._domain, str(self._path)])

    def write(self) -> None:
        agent = {
            "Label": _LABEL,
            "ProgramArguments": [*daemon_command(), "--service"],
            "EnvironmentVariables": place_variables(),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "StartInterval": _HOUR,  # For one that was stopped, or gave way to an upgrade.
            "ExitTimeOut": 20,
            "Umask": 0o077,
        }
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_bytes(plistlib.dumps(agent))
        self._path.chmod(0o644)  # launchd refuses one that a group can write.

    def enable(self) -> str | None:
        """Returns what stood in the way, if anything did."""
        self._unload()
        return run_manager("launchctl", "bootstrap", self._domain, str(self._path))

    def remove(self, paths: list[Path]) -> None:
        self._unload()
        self._path.unlink()

    def _unload(self) -> None:
        target = f"{self._domain}/{_LABEL}"
        if run_manager("launchctl", "print", target) is None:
            stop_if_running(os.environ)
            run_manager("launchctl", "bootout", target)

    def program(self) -> str | None:
        """What the installed agent starts."""
        with suppress(OSError, ValueError, LookupError, ExpatError):
            return str(plistlib.loads(self._path.read_bytes())["ProgramArguments"][0])
        return None

    def fault(self) -> None:
        return None

    def starts_at_login(self) -> bool:
        return self._path.exists()
