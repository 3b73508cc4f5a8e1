"""The instruction files and the skills that Codex loads."""

import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from minerd.harnesses.harness import Environment, expand, home_of
from minerd.harnesses.start import SHARED_SKILLS, Instructions, Start

HOME = "CODEX_HOME"
NAMES = "AGENTS.override.md", "AGENTS.md"
_PROJECT_BYTES = 32_768  # For all of a project's files together.


def home(environment: Environment, cwd: Path) -> Path:
    return expand(environment.get(HOME) or "~/.codex", environment, cwd)


def instructions(start: Start) -> Iterator[Instructions]:
    own = start.all_in(home(start.environment, start.folder), NAMES)
    for path in ([path for path in own if _size(path)] or own[-1:])[:1]:
        yield Instructions(path, is_users_own=True)
    settings = _settings(start)
    room = settings.get("project_doc_max_bytes")
    room = room if isinstance(room, int) else _PROJECT_BYTES
    names = [*NAMES, *_texts(settings, "project_doc_fallback_filenames", [])]
    for folder in _project_folders(start, settings):
        for path in start.first_in(folder, names):
            yield Instructions(path, room=max(room, 0))
            room -= _size(path)


def skill_folders(start: Start) -> Iterator[Path]:
    yield home_of(start.environment) / SHARED_SKILLS
    yield home(start.environment, start.folder) / "skills"
    for folder in _project_folders(start, _settings(start)):
        yield from (folder / SHARED_SKILLS, folder / ".codex/skills")


def _project_folders(start: Start, settings: dict[str, Any]) -> list[Path]:
    return start.from_the_root(_texts(settings, "project_root_markers", [".git"])) or [start.folder]


def _settings(start: Start) -> dict[str, Any]:
    try:
        return tomllib.loads((home(start.environment, start.folder) / "config.toml").read_text())
    except (OSError, ValueError):
        return {}


def _texts(settings: dict[str, Any], name: str, default: list[str]) -> list[str]:
    value = settings.get(name)
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else default


def _size(path: Path) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0
