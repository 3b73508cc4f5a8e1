"""The instruction files and the skills that Claude Code loads."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from minerd.harnesses.harness import Environment, expand, home_of
from minerd.harnesses.start import SHARED_INSTRUCTIONS, Instructions, Start

CONFIG_DIR = "CLAUDE_CONFIG_DIR"
NAMES = "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"
SKILLS = ".claude/skills"
_BOTH = "claude-md-and-agents-md"
_IMPORT_DEPTH = 4
_READ_BYTES = 256_000
_IMPORT = re.compile(r"(?:^|\s)@((?:\\ |[^\s#])+)")
_CODE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]+`|<!--.*?-->", re.M | re.S)
_FOR_SOME_PATHS = re.compile(r"---\s*\n(?:(?!---).*\n)*?paths:")


def config_folder(environment: Environment, cwd: Path) -> Path:
    return expand(environment.get(CONFIG_DIR) or "~/.claude", environment, cwd)


def instructions(start: Start) -> Iterator[Instructions]:
    seen: set[str] = set()
    for each in _named(start):
        yield from _with_imports(each, start, seen, _IMPORT_DEPTH)


def users_skills(environment: Environment, cwd: Path) -> Path:
    return config_folder(environment, cwd) / "skills"


def skill_folders(start: Start) -> Iterator[Path]:
    yield users_skills(start.environment, start.folder)
    yield from (folder / SKILLS for folder in start.from_the_root() or start.from_the_top)


def _named(start: Start) -> Iterator[Instructions]:
    config = config_folder(start.environment, start.folder)
    own = [*start.all_in(config, NAMES[:1]), *_rules(config)]
    yield from (Instructions(path, is_users_own=True, comments=False) for path in own)
    present = {
        folder: [path for path in start.all_in(folder, NAMES) if path not in own]
        for folder in start.from_the_top
    }
    # AGENTS.md is a fallback. One file of Claude Code's own, however far up, turns it off.
    option = "pluginConfigs", "cc-plugin-agents-md@builtin", "options", "instructionFiles"
    shared = not any(present.values()) or setting(config / "settings.json", *option) == _BOTH
    for folder, paths in present.items():
        paths += start.all_in(folder, [SHARED_INSTRUCTIONS] if shared else [])
        paths += (path for path in _rules(folder / ".claude") if path not in own)
        yield from (Instructions(path, comments=False) for path in paths)


def _rules(folder: Path) -> list[Path]:
    """One with `paths:` is loaded only when such a file is read."""
    with suppress(OSError, ValueError):
        paths = filter(os.path.isfile, sorted((folder / "rules").rglob("*.md")))
        return [path for path in paths if not _FOR_SOME_PATHS.match(_text(path))]
    return []


def _with_imports(
    file: Instructions, start: Start, seen: set[str], depth: int
) -> Iterator[Instructions]:
    yield file
    if not depth or os.path.realpath(file.path) in seen:
        return
    seen.add(os.path.realpath(file.path))
    for name in _IMPORT.findall(_CODE.sub(" ", _text(file.path))):
        path = expand(name.replace("\\ ", " "), start.environment, file.path.parent)
        if not start.has(path := Path(os.path.normpath(path))):
            continue
        # An import from outside the folder that it is started in needs the user's approval.
        is_sure = file.is_users_own or _has_approved_imports(start)
        if is_sure or path.is_relative_to(start.folder):
            imported = replace(file, path=path, from_subfolders=is_sure)
            yield from _with_imports(imported, start, seen, depth - 1)


def _has_approved_imports(start: Start) -> bool:
    moved = start.environment.get(CONFIG_DIR)
    folder = config_folder(start.environment, start.folder) if moved else home_of(start.environment)
    project = str((start.from_the_root() or [start.folder])[0])
    keys = "projects", project, "hasClaudeMdExternalIncludesApproved"
    return setting(folder / ".claude.json", *keys) is True


def setting(path: Path, *keys: str) -> object:
    try:
        value = json.loads(path.read_bytes())
        for key in keys:
            value = value[key]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return value


def _text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_READ_BYTES)
    except OSError:
        return ""
