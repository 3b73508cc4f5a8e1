"""The instruction files now in force, line by line, each with the date from which it stood."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from minerd.base.git import blame
from minerd.cut.text import shorten
from minerd.cut.tokens import estimate_tokens
from minerd.harnesses.harness import home_of
from minerd.harnesses.loading import instructions, real
from minerd.harnesses.start import Instructions, Start
from minerd.harnesses.table import HARNESSES

_FILE_BYTES = 256_000
_MOST_PROJECTS = 20
_RULE_CHARACTERS = 600
_BLAMED = re.compile(r"^committer-time (\d+)$.*?^\t(.*?)$", re.M | re.S)
_LINE_TOKENS = estimate_tokens("    L100 2026-01-01 \n")


@dataclass(slots=True, frozen=True)
class Rule:
    path: str
    line: int
    text: str
    # When the line was committed, or else when its file last changed. It stood no later than this.
    since: int


@dataclass(slots=True)
class Rules:
    lines: dict[str, Rule] = field(default_factory=dict)  # By label: L1, L2 and so on.
    left_out: int = 0  # Lines for which the task had no room.


def rules_in_force(projects: Iterable[str], environment: Mapping[str, str], tokens: int) -> Rules:
    """Blocks. `projects` come in order of importance. Rules are always redacted."""
    folders = [Path(project) for project in projects if os.path.isabs(project)][:_MOST_PROJECTS]
    loaded = {folder: list(instruction_files(folder, environment)) for folder in folders}
    within = [path for at in folders for path in loaded[at] if path.is_relative_to(real(at))]
    first = [path for at in folders[:1] for path in within if path in loaded[at]]
    # The user's own file counts for every project, so it does not come last.
    ordered = chain(first, users_instruction_files(environment), within, *loaded.values())
    rules = Rules()
    for path in dict.fromkeys(ordered):
        tokens -= estimate_tokens(f"## {path}\n\n\n")
        for rule in _read(path, environment):
            tokens -= estimate_tokens(rule.text) + _LINE_TOKENS
            if tokens >= 0:
                rules.lines[f"L{len(rules.lines) + 1}"] = rule
            else:
                rules.left_out += 1
    return rules


def instruction_files(folder: Path, environment: Mapping[str, str]) -> Iterator[Path]:
    """Blocks. What any harness loads when it is started there, less the user's own files. The
    innermost come first."""
    found = (each for each in _loaded(folder, environment) if not each.is_users_own)
    return _markdown(sorted(found, key=lambda each: -len(each.path.parts)))


def users_instruction_files(environment: Mapping[str, str]) -> Iterator[Path]:
    found = _loaded(home_of(environment), environment)
    return _markdown(each for each in found if each.is_users_own)


def _loaded(folder: Path, environment: Mapping[str, str]) -> Iterator[Instructions]:
    for harness in HARNESSES:
        with suppress(OSError, ValueError):
            yield from instructions(harness, Start(folder, environment))


def _markdown(files: Iterable[Instructions]) -> Iterator[Path]:
    # The folders come from history. A link in one must not send just any file to a model.
    return (
        path for path in dict.fromkeys(real(each.path) for each in files) if path.suffix == ".md"
    )


def as_rule_text(scrubbed_line: str) -> str:
    return shorten(scrubbed_line.strip(), _RULE_CHARACTERS)


def _read(path: Path, environment: Mapping[str, str]) -> list[Rule]:
    from minerd.cut.render import scrubber  # A worker that reads no rules is spared its patterns.

    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text, changed = file.read(_FILE_BYTES), os.fstat(file.fileno()).st_mtime
    except OSError:
        return []
    scrub = scrubber(redacting=True)
    committed = {scrub(line): time for line, time in commit_times(path, environment).items()}
    lines = (line.strip() for line in scrub(text).split("\n"))
    return [
        Rule(
            str(path),
            number,
            as_rule_text(line),
            committed.get(line, int(changed)) * 1000,
        )
        for number, line in enumerate(lines, 1)
        if line
    ]


def commit_times(path: Path, environment: Mapping[str, str]) -> dict[str, int]:
    """Blocks. In seconds, by the stripped text of each line. Of equal lines the older counts."""
    blamed = ((int(time), line) for time, line in _BLAMED.findall(blame(path, environment)))
    return {
        line.removeprefix("\ufeff").strip(): time for time, line in sorted(blamed, reverse=True)
    }
