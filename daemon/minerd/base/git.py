"""Asks git about a repository that history names, whose configuration must get to run nothing.

Only commands that read commits belong here. `log` is none: `log.showSignature` makes it run
`gpg.program`. Whatever looks at the work tree runs filters. All of it blocks.
"""

import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

_SECONDS = 20
# A partial clone would fetch what it lacks, through a transport that the repository chooses.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class Commit(NamedTuple):
    seconds: int  # When it was committed.
    id: str


def git_environment(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: environment[name] for name in ("PATH", "HOME") if name in environment}


def blame(path: Path, environment: Mapping[str, str]) -> str:
    """A line that was only moved or indented keeps its commit."""
    arguments = "blame", "--no-textconv", "-w", "-M", "--line-porcelain", "HEAD", "--", path.name
    return _ask(path.parent, environment, *arguments)


def latest_commit(
    folder: Path, environment: Mapping[str, str], revision: str, *paths: str
) -> Commit | None:
    arguments = "rev-list", "-1", "--timestamp", "--end-of-options", revision, "--", *paths
    seconds, _, id = _ask(folder, environment, *arguments).strip().partition(" ")
    return Commit(int(seconds), id) if seconds.isdigit() and len(seconds) <= 10 else None


def _ask(folder: Path, environment: Mapping[str, str], *arguments: str) -> str:
    """Empty if there is no git, no repository or no answer."""
    try:
        return subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env=git_environment(environment) | _OFFLINE,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        ).stdout.decode(errors="replace")
    except (OSError, ValueError, subprocess.SubprocessError):
        return ""
