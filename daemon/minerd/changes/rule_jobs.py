"""What workers do for `miner rules`.

The daemon imports this to name the jobs, so their code is imported only where they run.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from minerd.changes.applied_rules import Applied, add_findings, credit, files_for
from minerd.changes.rule_book import RuleBook, Sitting, Standing
from minerd.cut.cutter import CutOptions
from minerd_protocol.errors import SourceChanged

_JOB_BYTES = 16_000_000


@dataclass(slots=True)
class ReadJob:
    folders: Sequence[Path]  # The project's own comes first.
    harnesses: Sequence[str]
    projects: Collection[str]  # Those of its sessions.
    applied: Sequence[Applied]
    environment: Mapping[str, str] = field(repr=False)


@dataclass(slots=True)
class SearchJob:
    standing: Sequence[Standing]
    options: CutOptions
    sessions: list[Sitting] = field(default_factory=list)


class Said(NamedTuple):
    rule: int  # Its position in the rule book.
    quote: str
    time: int
    session_id: str
    line: int
    cycle: int


def read(job: ReadJob) -> RuleBook:
    from minerd.changes.rule_reading import read_rule_book

    add_findings(job.applied)
    paths = files_for(job.folders[0], job.projects, job.applied)
    book = read_rule_book(job.folders, job.harnesses, job.environment, paths)
    credit(book.standing, job.applied)
    return book


def projects_to_watch(applied: Sequence[Applied]) -> list[str]:
    """Those in which each finding arose, and any other repository that it was written to."""
    add_findings(applied)
    projects = {project for each in applied for project in each.projects}
    for each in applied:
        if each.root and (not each.projects or (each.root / ".git").exists()):
            projects.add(str(each.root))
    return sorted(filter(None, projects))


def batches(
    standing: Sequence[Standing], options: CutOptions, sessions: Sequence[Sitting]
) -> Iterator[SearchJob]:
    job, size = SearchJob(standing, options), 0
    for each in sorted(sessions, key=lambda each: -each.pin.length):
        job.sessions.append(each)
        if (size := size + each.pin.length) >= _JOB_BYTES:
            yield job
            job, size = SearchJob(standing, options), 0
    if job.sessions:
        yield job


def search(job: SearchJob) -> dict[str, list[Said]]:
    """By source. A session that is no longer what the catalog saw is missing."""
    from minerd.changes.reminders import Search

    found, searching = {}, Search(job.standing, job.options)
    for pin, seat, _ in job.sessions:
        with suppress(SourceChanged):
            found[pin.source] = searching.session(pin, seat)
    return found
