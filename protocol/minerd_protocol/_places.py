"""Where the daemon keeps its socket and files. It avoids pathlib, which is slow to load."""

import os
import sys
from collections.abc import Mapping

MAX_SOCKET_PATH = 107 if sys.platform == "linux" else 103


class Places:
    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        user_home = environment.get("HOME") or os.path.expanduser("~")

        def xdg(name: str, default: str) -> str:
            # The XDG specification says to ignore a relative path.
            base = environment.get(name, "")
            return os.path.join(base if os.path.isabs(base) else default, "minerd")

        if home := environment.get("MINERD_HOME"):
            home = os.path.abspath(os.path.expanduser(home))
            config = runtime = home
            self.state = os.path.join(home, "state")
            self.cache = os.path.join(home, "cache")
        else:
            state_home = os.path.join(user_home, ".local", "state")
            config = xdg("XDG_CONFIG_HOME", os.path.join(user_home, ".config"))
            self.state = xdg("XDG_STATE_HOME", state_home)
            self.cache = xdg("XDG_CACHE_HOME", os.path.join(user_home, ".cache"))
            runtime = xdg("XDG_RUNTIME_DIR", os.path.dirname(self.state))
        self.config = os.path.join(config, "config.toml")
        self.socket = os.path.join(runtime, "minerd.sock")
        # The lock names the socket in use, for a client with another runtime folder, as in cron.
        self.lock = os.path.join(self.state, "minerd.lock")
        # It names the socket at which systemd starts the daemon, for such a client too.
        self.service_socket = os.path.join(self.state, "service-socket")
        self.log = os.path.join(self.state, "minerd.log")
        self.imports = os.path.join(self.state, "imports")
        self.archive = os.path.join(self.state, "archive")
        # It exists while the archive is on, which is how systemd knows to start the daemon.
        self.archive_switch = os.path.join(self.archive, "on.json")
        self.stats = os.path.join(self.state, "stats.sqlite")

    def make_state_folder(self) -> None:
        """Its parent is made private too."""
        for folder in os.path.dirname(self.state), self.state:
            os.makedirs(folder, 0o700, exist_ok=True)
