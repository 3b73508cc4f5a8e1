"""Which folders make up a project. Git's files are read directly, so no repository's
configuration gets to run anything."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path


class Folders:
    """Some projects, each with its subfolders and git worktrees."""

    def __init__(self, projects: Iterable[str]) -> None:
        self.prefixes = tuple({_prefix(path) for p in projects for path in _spellings(p)})

    def __contains__(self, folder: str) -> bool:
        return _prefix(folder).startswith(self.prefixes)


def main_folder(folder: str, home: Path) -> str:
    """The main worktree of the repository around `folder`, or else `folder` itself."""
    found = _repository(folder)
    # A home folder under version control is no project of all that lies in it.
    if found is None or found[0] == home:
        return folder
    top, common = found
    return str(common.parent if common.name == ".git" else top)


def prefixes_of(folder: str) -> list[str]:
    """`folder` is in a `Folders` that has any of these."""
    whole = _prefix(folder)
    return [whole[: end + 1] for end, character in enumerate(whole) if character == "/"]


def _prefix(folder: str) -> str:
    return folder.replace("\\", "/").rstrip("/") + "/"


def _spellings(project: str) -> Iterator[str]:
    yield project
    if not os.path.isabs(project):
        return
    real = os.path.realpath(project)
    yield real
    if found := _repository(real):
        top, common = found
        inside = Path(real).relative_to(top)
        yield from (str(worktree / inside) for worktree in _worktrees(common))


def _repository(folder: str) -> tuple[Path, Path] | None:
    """The top of the worktree around `folder`, and the git folder that all its worktrees share."""
    if not os.path.isabs(folder):
        return None
    for top in (Path(folder), *Path(folder).parents):
        with suppress(OSError, ValueError):
            if (top / ".git").is_dir():
                return top, top / ".git"
            if (top / ".git").is_file():
                own = _pointer(top / ".git")
                return top, _pointer(own / "commondir") if (own / "commondir").is_file() else own
    return None


def _worktrees(common: Path) -> Iterator[Path]:
    if common.name == ".git":
        yield common.parent
    for pointer in common.glob("worktrees/*/gitdir"):
        with suppress(OSError, ValueError):
            yield _pointer(pointer).parent


def _pointer(file: Path) -> Path:
    return Path(os.path.normpath(file.parent / file.read_text().removeprefix("gitdir:").strip()))
