"""Finds history as each harness finds it, and tells which session a caller is in."""

from collections.abc import Iterable
from pathlib import Path

from minerd.harnesses.harness import Environment, HistoryFolder, default_origin
from minerd.harnesses.table import HARNESSES

DEFAULT_ORIGINS = tuple(default_origin(harness.title) for harness in HARNESSES)


def harness_folders(environment: Environment, cwd: Path) -> list[HistoryFolder]:
    return [each for harness in HARNESSES for each in harness.history_folders(environment, cwd)]


def own_session(environment: Environment) -> tuple[str | None, str | None]:
    """The id and the file of the session whose shell tool has this environment."""

    def first_set(names: Iterable[str | None]) -> str | None:
        return next((environment[name] for name in names if name and environment.get(name)), None)

    return (
        first_set(harness.session_id_variable for harness in HARNESSES),
        first_set(harness.session_file_variable for harness in HARNESSES),
    )


def session_variables_now(
    environment: Environment, cwd: Path, ancestors: Iterable[int]
) -> dict[str, str]:
    """Blocks. What the variables that name a session would be, had the process started just now."""
    named = [(h, name) for h in HARNESSES if (name := h.session_id_variable) in environment]
    for pid in ancestors:
        for harness, name in named:
            if name and (id := harness.session_of_process(pid, environment, cwd)):
                return {name: id}
    return {}


def folder_settings(environment: Environment) -> dict[str, str]:
    """The variables that move a harness's folders."""
    names = (name for harness in HARNESSES for name in harness.folder_variables)
    return {name: environment[name] for name in names if name in environment}
