"""Which service manager this system has, and which have the service."""

import os
import sys

from minerd_client.cli.launchd import Launchd
from minerd_client.cli.units import Systemd

Manager = Systemd | Launchd


def own_manager() -> Manager:
    return Launchd() if sys.platform == "darwin" else Systemd()


def installed_managers() -> list[Manager]:
    return [each for each in (Systemd(), Launchd()) if any(map(os.path.exists, each.paths))]


def starts_at_login() -> bool:
    return any(each.starts_at_login() for each in installed_managers())
