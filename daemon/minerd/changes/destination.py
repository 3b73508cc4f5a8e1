"""Whom a change is for, and under which folder it goes. All of it blocks."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from minerd.harnesses.harness import Environment, Harness, home_of
from minerd.harnesses.loading import real
from minerd.publish.rule_files import only_project
from minerd_protocol._remedies import by_host, remedy
from minerd_protocol.errors import ChangeRefused

TO = by_host(terminal="--to PATH", tools="--to PATH, when the user runs `miner apply`")


@dataclass(frozen=True)
class Destination:
    harnesses: Sequence[Harness]
    folder: Path  # A project, or the home folder.
    is_users_own: bool = False
    named: Path | None = None  # The user named this file, or this folder of skills.
    worked_in: Sequence[Path] = ()  # The folders within it where the finding's sessions ran.


def destination(
    projects: Sequence[str],
    insides: Iterable[str],
    harnesses: Sequence[Harness],
    to: Path | None,
    environment: Environment,
) -> Destination:
    home, project = real(home_of(environment)), only_project(projects)
    if to is not None and (to.name == "skills" or not to.is_dir()):
        if not (to.exists() or to.suffix.lower() == ".md" or to.name == "skills"):
            message = f"{to} is no folder, and not the name of a Markdown file."
            raise ChangeRefused(message, "Name a project's folder, or a file such as AGENTS.md.")
        return Destination(harnesses, real(next(filter(Path.is_dir, to.parents))), named=to)
    if real(to) == home if to else project is None:
        return Destination(harnesses, home, is_users_own=True)
    if to is None and not (project and os.path.isabs(project) and os.path.isdir(project)):
        raise ChangeRefused(
            f"The project {project} is not on this disk.",
            remedy("Name its folder, or a file, with {}.", TO),
            needsPlace=True,
        )
    folder = real(to or Path(project or ""))
    below = (real(folder / inside) for inside in sorted(set(insides)) if inside)
    worked_in = [path for path in below if path.is_relative_to(folder) and os.path.isdir(path)]
    return Destination(harnesses, folder, worked_in=worked_in)
