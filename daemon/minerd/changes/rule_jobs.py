"""The jobs that read a project's rules, and the findings that they came from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from minerd.changes.applied_rules import Applied, add_findings, credit, files_for
from minerd.changes.rule_book import RuleBook


@dataclass(slots=True)
class ReadJob:
    folders: Sequence[Path]  # The project's own comes first.
    harnesses: Sequence[str]
    projects: Collection[str]  # Those of its sessions.
    applied: Sequence[Applied]
    environment: Mapping[str, str] = field(repr=False)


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
