"""Which instruction files and skills the harnesses load, and so where a new one belongs.

Each harness's package knows its own rules. All of it blocks.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from minerd.harnesses.harness import Environment, Harness, home_of
from minerd.harnesses.start import SHARED_INSTRUCTIONS, Instructions, Start
from minerd.harnesses.table import HARNESSES

SKILL_FILE = "SKILL.md"


def named(names: Iterable[str]) -> list[Harness]:
    wanted = set(names)
    return [harness for harness in HARNESSES if harness.name in wanted]


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def instructions(harness: Harness, start: Start) -> list[Instructions]:
    """The user's own come first, and the innermost last. A file comes once, links or not."""
    found: dict[Path, Instructions] = {}
    for each in harness.instructions(start):
        known = found.setdefault(real(each.path), each)
        if each.from_subfolders and not known.from_subfolders:
            found[real(each.path)] = each
    return list(found.values())


def skills(harness: Harness, start: Start) -> Iterator[Path]:
    """The `SKILL.md` of each skill that it finds."""
    for folder in dict.fromkeys(harness.skill_folders(start)):
        with suppress(OSError, ValueError):
            yield from filter(os.path.isfile, sorted(folder.glob(f"*/{SKILL_FILE}")))


def users_rule_files(harnesses: Iterable[Harness], environment: Environment) -> list[Path]:
    """Where a rule for every project belongs. A new file could hide one that exists."""
    start = Start(home_of(environment), environment)
    chosen: dict[Path, Path] = {}
    for harness in harnesses:
        folder = harness.instruction_folder(environment, start.folder)
        loaded = {each.path for each in harness.instructions(start)}
        paths = (folder / name for name in harness.user_instructions)
        path = next((path for path in paths if path in loaded), folder / preferred_name(harness))
        chosen.setdefault(real(path), path)  # One is often a link to the other.
    return list(chosen.values())


def preferred_name(harness: Harness) -> str:
    names = harness.user_instructions
    return SHARED_INSTRUCTIONS if SHARED_INSTRUCTIONS in names else names[0]


def rule_files(harnesses: Sequence[Harness], start: Start) -> list[Path]:
    """The fewest files of the folder through which a rule reaches all these harnesses, also from
    its subfolders. One is new only if its harness loads none there."""
    chosen: dict[Path, Path] = {}
    # A harness with one choice goes first, since another may be content with the same file.
    for harness in sorted(harnesses, key=lambda harness: len(_own_files(harness, start))):
        if not chosen.keys() & {real(each.path) for each in _lasting(harness, start)}:
            path = next(iter(_own_files(harness, start)), None) or _new_file(harness, start)
            chosen[real(path)] = path
            start = start.having(path)
    # A new file can take the place of one that was chosen before it.
    needed = {real(each.path) for harness in harnesses for each in _lasting(harness, start)}
    return sorted(path for key, path in chosen.items() if key in needed)


def hidden_by(path: Path, harness: Harness, start: Start) -> list[Path]:
    """The files that the harness would no longer load if this one were made."""
    kept = {each.path for each in instructions(harness, start.having(path))}
    return [each.path for each in instructions(harness, start) if each.path not in kept]


def _lasting(harness: Harness, start: Start) -> list[Instructions]:
    return [each for each in harness.instructions(start) if each.from_subfolders]


def _own_files(harness: Harness, start: Start) -> list[Path]:
    loaded = {each.path for each in _lasting(harness, start)}
    paths = (start.folder / name for name in harness.project_instructions)
    return [path for path in paths if path in loaded]


def _new_file(harness: Harness, start: Start) -> Path:
    paths = [start.folder / name for name in (SHARED_INSTRUCTIONS, preferred_name(harness))]
    loaded = (path for path in paths if path in _own_files(harness, start.having(path)))
    return next(loaded, paths[-1])
