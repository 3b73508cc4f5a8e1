"""What is remembered of a project's rules: digests, times and counts, and no text. It blocks.

All of it can be worked out again, so a file that cannot be read or written fails nothing.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field

from minerd.base import disk
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.changes.rule_book import Standing, digest
from minerd.harnesses.loading import SKILL_FILE
from minerd_protocol.base import Model
from minerd_protocol.rules import CameUp

_FOLDER = "rules"
_FILE_CHARACTERS = 1_000_000


class Tally(Model):
    """How often an applied rule was said again."""

    finding_id: str
    change_id: str | None
    path: str
    first_line: str  # Its digest, by which the rule is found in its file.
    occurrences: int
    checked_at: datetime


class RuleNotes(Model):
    project: str
    # By a rule's identity. Any edit moves a file's time, and a rebase that of a commit.
    since: dict[str, int] = Field(default_factory=dict)
    tallies: list[Tally] = Field(default_factory=list)
    # For each kind of search, the digests of the sessions in which it found nothing.
    silent: dict[str, list[str]] = Field(default_factory=dict)

    @classmethod
    def read(cls, state: Path, project: Path) -> "RuleNotes":
        return _read(_path(state, str(project))) or cls(project=str(project))

    def write(self, state: Path) -> None:
        try:
            disk.make_folders(state / _FOLDER)
            disk.write(_path(state, self.project), self.model_dump_json().encode())
        except OSError as error:
            log.warning("rules.not_saved", **error_fields(as_error(error)))

    def backdate(self, standing: Iterable[Standing]) -> None:
        """Gives each rule the earliest time that it is known to have stood."""
        known, self.since = self.since, {}
        for each in standing:
            if each.basis != "applied":  # It may have been undone, and applied anew.
                each.since = min(each.since, known.get(each.identity, each.since))
            self.since[each.identity] = each.since

    def tally(self, counts: Iterable[tuple[Standing, int]], *, at_least_as_before: bool) -> None:
        before = {(each.path, each.first_line): each for each in self.tallies}
        self.tallies = []
        for rule, count in counts:
            if rule.finding_id:
                tally = Tally(
                    finding_id=rule.finding_id,
                    change_id=rule.change_id,
                    path=str(rule.path),
                    first_line=rule.first_line,
                    occurrences=count,
                    checked_at=datetime.now(UTC),
                )
                earlier = before.get((tally.path, tally.first_line), tally)
                is_kept = at_least_as_before and earlier.occurrences > count
                self.tallies.append(earlier if is_kept else tally)


def came_up(state: Path) -> list[CameUp]:
    """A rule that has left its file since it was counted is not among them."""
    found = (each for path in sorted(state.glob(f"{_FOLDER}/*.json")) for each in _came_up(path))
    return sorted(found, key=lambda each: -each.occurrences_since)


def _came_up(path: Path) -> Iterator[CameUp]:
    notes = _read(path)
    for tally in notes.tallies if notes else ():
        lines = enumerate(_lines(Path(tally.path)) if tally.occurrences else (), 1)
        if notes and (found := next((e for e in lines if digest(e[1]) == tally.first_line), None)):
            yield CameUp(
                finding_id=tally.finding_id,
                change_id=tally.change_id,
                project=notes.project,
                path=tally.path,
                line=found[0],
                text=_shown(Path(tally.path), found[1]),
                occurrences_since=tally.occurrences,
                checked_at=tally.checked_at,
            )


def _shown(path: Path, line: str) -> str:
    return f"the skill {path.parent.name}" if path.name == SKILL_FILE else line.lstrip("-*+ ")


def _lines(path: Path) -> list[str]:
    with suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return [line.strip() for line in file.read(_FILE_CHARACTERS).split("\n")]
    return []


def _path(state: Path, project: str) -> Path:
    return state / _FOLDER / f"{digest(project)}.json"


def _read(path: Path) -> RuleNotes | None:
    try:
        return RuleNotes.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None
