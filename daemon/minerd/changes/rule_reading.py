"""Reads the rules and skills that the harnesses load for a project, and dates them. It blocks."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from minerd.changes.rule_book import LoadedFile, RuleBook, Seat, Standing, digest
from minerd.cut.render import scrubber
from minerd.cut.tokens import estimate_tokens
from minerd.findings.instruction_files import commit_times
from minerd.findings.rule_blocks import front_matter, rule_blocks
from minerd.harnesses import loading
from minerd.harnesses.start import Start
from minerd.harnesses.table import HARNESSES
from minerd_protocol._wording.formats import format_size, harness_name, plural
from minerd_protocol.rules import SinceBasis

_FILE_BYTES = 1_000_000
# An import or a link can lead to any file, and its text is not to be shown as rules.
_PROSE = re.compile(r".*(?:\.(?:md|mdc|markdown|txt)|rules)", re.IGNORECASE)
_scrub = scrubber(redacting=True)


class _Text(NamedTuple):
    lines: list[str]
    ends: list[int]  # The byte at which each line ends.
    dates: list[tuple[int, SinceBasis]]
    tokens: int  # Counted as `miner apply` does, with the file's own line endings.

    @property
    def whole(self) -> str:
        return "\n".join(self.lines)


def read_rule_book(
    folders: Sequence[Path],
    used: Sequence[str],
    environment: Mapping[str, str],
    applied: Iterable[Path],
) -> RuleBook:
    """`used` are the project's harnesses. What minerd has `applied` is listed even if none of them
    loads it, since that is when the user most needs to know."""
    book = RuleBook()
    files, skills = _loaded(folders, used, environment)
    for path in filter(os.path.isfile, applied):
        found = skills if path.name == loading.SKILL_FILE else files
        found.setdefault(loading.real(path), LoadedFile(path))
    for real, file in (*files.items(), *skills.items()):
        if (shown := os.fsencode(file.path).decode(errors="backslashreplace")) != str(file.path):
            book.warnings.append(f"{shown} is left out, since its name is not UTF-8.")
        elif text := _read(file.path, environment, book.warnings.append):
            file.tokens = text.tokens
            meant = frozenset(seat.folder for seat in file.seats) or frozenset(folders)
            if real in skills:
                book.standing.append(_skill(file, text, meant))
                continue
            book.files.append(file)
            if _PROSE.fullmatch(real.name):
                rules = list(_rules(file, text, meant))
                book.standing += rules
                book.warnings += _cut_off(file, rules, used)
    return book


def _loaded(
    folders: Sequence[Path], used: Sequence[str], environment: Mapping[str, str]
) -> tuple[dict[Path, LoadedFile], dict[Path, LoadedFile]]:
    """The instruction files and the skills, by their real paths."""
    files: dict[Path, LoadedFile] = {}
    skills: dict[Path, LoadedFile] = {}
    for start in (Start(folder, environment) for folder in folders):
        for harness in HARNESSES:
            seat = Seat(harness.name, start.folder)
            for each in loading.instructions(harness, start):
                _note(files, each.path, each.is_users_own).seats[seat] = each.room
            for path in loading.skills(harness, start):
                _note(skills, path, not path.is_relative_to(folders[0])).seats[seat] = None

    def bears_on_project(file: LoadedFile) -> bool:
        return not (used and file.is_users_own) or any(s.harness in used for s in file.seats)

    return (
        {real: file for real, file in files.items() if bears_on_project(file)},
        {real: file for real, file in skills.items() if bears_on_project(file)},
    )


def _note(found: dict[Path, LoadedFile], path: Path, is_users_own: bool) -> LoadedFile:
    file = found.setdefault(real := loading.real(path), LoadedFile(path, is_users_own))
    if path == real:  # Of a file and a link to it, the file is shown.
        file.path = path
    return file


def _read(path: Path, environment: Mapping[str, str], warn: Callable[[str], None]) -> _Text | None:
    try:
        with path.open("rb") as file:
            data, changed = file.read(_FILE_BYTES + 1), os.fstat(file.fileno()).st_mtime
    except OSError as error:
        warn(f"{path} cannot be read: {error.strerror}.")
        return None
    if len(data) > _FILE_BYTES:
        warn(f"Only the first {format_size(_FILE_BYTES)} of {path} were read.")
    raw = data[:_FILE_BYTES].splitlines(keepends=True)
    lines = [line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in raw]
    committed = commit_times(loading.real(path), environment)
    dates: list[tuple[int, SinceBasis]] = [
        (time * 1000, "commit")
        if (time := committed.get(line.strip())) is not None
        else (int(changed * 1000), "file")
        for line in lines
    ]
    ends, tokens = list(accumulate(map(len, raw))), estimate_tokens(data.decode(errors="replace"))
    return _Text(lines, ends, dates or [(int(changed * 1000), "file")], tokens)


def _rules(file: LoadedFile, text: _Text, meant: frozenset[Path]) -> Iterator[Standing]:
    for block in rule_blocks(text.whole):
        own = slice(block.lines.start - 1, block.lines.stop - 1)
        end = text.ends[own][-1]
        yield Standing(
            _scrub(block.text),
            file.path,
            block.lines,
            estimate_tokens("\n".join(text.lines[own])),
            frozenset(seat for seat, room in file.seats.items() if room is None or end <= room),
            meant,
            *max(text.dates[own]),
            lead_in=block.lead_in,
            first_line=digest(text.lines[own][0].strip()),
        )


def _skill(file: LoadedFile, text: _Text, meant: frozenset[Path]) -> Standing:
    fields = front_matter(text.whole)
    name = _scrub(fields.get("name") or file.path.parent.name)
    description = _scrub(fields.get("description", ""))
    return Standing(
        description,
        file.path,
        range(1, max(1, len(text.lines)) + 1),
        estimate_tokens(f"{name} {description}"),
        frozenset(file.seats),
        meant,
        *min(text.dates),
        first_line=digest("".join(text.lines[:1]).strip()),
        name=name,
        steps=[_scrub(block.text) for block in rule_blocks(text.whole)],
        file_tokens=file.tokens,
    )


def _cut_off(file: LoadedFile, rules: Sequence[Standing], used: Sequence[str]) -> Iterator[str]:
    for harness in sorted({seat.harness for seat in file.seats}.intersection(used)):
        if lost := [rule for rule in rules if all(s.harness != harness for s in rule.seats)]:
            yield (
                f"{harness_name(harness)} stops reading {file.path} at its size limit, and misses "
                f"{plural(len(lost), 'rule')} from line {lost[0].lines.start} on."
            )
