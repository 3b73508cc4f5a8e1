"""Pi, which gets the extension through its own package command."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from minerd_client.cli.hosts.host import Host, folder_named_by
from minerd_protocol._places import Places
from minerd_protocol.errors import SystemFailure

EXTENSION = Path(__file__).parents[2] / "pi"


class Pi(Host):
    name, title = "pi", "Pi"
    gets = "/miner, /analytics and a search of past sessions"
    first_step = "In Pi, type /reload and then /miner."

    def __init__(self) -> None:
        self.folder = folder_named_by("PI_CODING_AGENT_DIR", ".pi/agent")
        # Pi's PATH may not have minerd, so the extension is told how to start it.
        self._launch = Path(Places().state, "launch.json")

    def is_installed(self) -> bool:
        return bool(shutil.which("pi"))

    def is_set_up(self) -> bool:
        return bool(self._extensions())

    def fault(self) -> str | None:
        if EXTENSION.resolve() not in self._extensions():
            return f"Pi loads the extension of another installation: {self._extensions()[0]}"
        return None

    def _extensions(self) -> list[Path]:
        with suppress(OSError, ValueError, LookupError, TypeError):
            packages = json.loads((self.folder / "settings.json").read_bytes())["packages"]
            sources = (each if isinstance(each, str) else each["source"] for each in packages)
            ours = (each for each in sources if each.endswith("minerd_client/pi"))
            return [(self.folder / Path(each).expanduser()).resolve() for each in ours]
        return []

    def add(self) -> list[Path]:
        _run("install")
        Places().make_state_folder()
        self._launch.unlink(missing_ok=True)
        self._launch.write_text(json.dumps([sys.executable, "-P", "-m", "minerd"]))
        return [EXTENSION]

    def remove(self) -> list[Path]:
        _run("remove")
        self._launch.unlink(missing_ok=True)
        return [EXTENSION]


def _run(action: str) -> None:
    if not (program := shutil.which("pi")):
        hint = "Install it with `npm install -g @earendil-works/pi-coding-agent`."
        raise SystemFailure("pi is not on your PATH.", hint)
    command = [program, action, str(EXTENSION)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        said = (done.stderr or done.stdout).strip()
        raise SystemFailure(f"`pi {action}` failed: {said}", "`pi list` shows what Pi has.")
