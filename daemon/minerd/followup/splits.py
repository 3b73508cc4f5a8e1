"""Finds the moment at which a run is split into before and after. All of it blocks."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from functools import cache
from pathlib import Path

from minerd.base.git import Commit, latest_commit
from minerd.base.timeframe import resolve, zone
from minerd.findings.instruction_files import instruction_files
from minerd.followup.tracks import Track
from minerd.harnesses.loading import real
from minerd.harnesses.start import Start
from minerd.publish.cut_cycles import CutCycle, milliseconds
from minerd_protocol.errors import InvalidParams
from minerd_protocol.followup import Split

# Such as 123456d, which would also pass for a number of days.
_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")
_MOST_REPOSITORIES = 50
_YEARS = range(1971, 3000)  # Any other four digits begin a commit id.


def typed_split(
    typed: str, projects: Iterable[str], environment: Mapping[str, str], time_zone: str
) -> Split:
    """A date, or else a revision of the first of the projects that knows it."""
    typed, date, remedy = typed.strip(), None, "Write a date like 2026-11-03."
    try:
        start = resolve(typed, None, time_zone, datetime.now(UTC)).start
        date = Split(at=start, basis="date") if start and start.year in _YEARS else None
    except InvalidParams as error:
        remedy = error.hint
    if date and not _COMMIT_ID.fullmatch(typed):
        return date
    for folder in [Path(p) for p in projects if os.path.isabs(p)][:_MOST_REPOSITORIES]:
        if typed and (commit := latest_commit(folder, environment, typed)):
            at = _moment(commit, zone(time_zone))
            return Split(at=at, basis="revision", commit=commit.id, path=str(folder))
    if date:
        return date
    message = f"{typed!r} is neither a clear date nor a git revision in the run's projects."
    raise InvalidParams(message, remedy)


def default_splits(
    findings: Iterable[Track],
    selected: Sequence[str],
    folder_of: Callable[[CutCycle], str],
    environment: Mapping[str, str],
    where: tzinfo,
    start: int,
) -> dict[str, Split]:
    """By finding, for those that have one. `selected` are the projects that the run named, and
    `folder_of` tells where a cycle's instructions are. A commit from before the history's `start`
    has no time before it, and so splits nothing."""

    @cache
    def of_file(path: Path) -> Split | None:
        commit = latest_commit(path.parent, environment, "HEAD", f":(literal){path.name}")
        if commit is None or milliseconds(at := _moment(commit, where)) <= start:
            return None
        return Split(at=at, basis="instructions", commit=commit.id, path=str(path))

    @cache
    def of_project(project: str) -> Split | None:
        changes = filter(None, map(of_file, _files_in_repository(project, environment)))
        return max(changes, key=lambda split: split.at, default=None)

    def of_finding(finding: Track) -> Split | None:
        if finding.mark and finding.is_applied:
            return Split(at=finding.mark.at, basis="applied")
        cited = Counter(sorted(map(folder_of, finding.cycles)))
        projects = [*(project for project, _ in cited.most_common()), *selected]
        return next(filter(None, map(of_project, projects)), None)

    return {finding.id: split for finding in findings if (split := of_finding(finding))}


def _files_in_repository(project: str, environment: Mapping[str, str]) -> Iterator[Path]:
    """The instruction files of the folder and of those above it, up to the top of its work tree."""
    if os.path.isabs(project):
        for root in Start(Path(project), environment).from_the_root()[:1]:
            paths = instruction_files(Path(project), environment)
            yield from (path for path in paths if path.is_relative_to(real(root)))


def _moment(commit: Commit, where: tzinfo) -> datetime:
    return datetime.fromisoformat(datetime.fromtimestamp(commit.seconds, where).isoformat())
