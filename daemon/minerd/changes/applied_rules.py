"""Ties the rules in force to the findings that they were applied from. All of it blocks."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from minerd.changes.record import Record
from minerd.changes.rule_book import Standing
from minerd.changes.rule_lines import has_rule
from minerd.harnesses.loading import real
from minerd.publish.findings_file import read_findings
from minerd.publish.stored import StoredPublishedFinding
from minerd_protocol.errors import MinerError


@dataclass(slots=True)
class Applied:
    """A finding that `miner apply` wrote, or that the user pasted and marked."""

    run: Path
    finding_id: str
    at: datetime
    findings_digest: str = ""  # It is empty once the run is gone.
    change_id: str | None = None
    root: Path | None = None
    paths: list[Path] = field(default_factory=list)  # With none, it may stand in any file.
    words: set[str] = field(default_factory=set)  # A rule's text, or a skill's name.
    # `add_findings` fills these in.
    projects: list[str] = field(default_factory=list)
    key: str | None = None
    quotes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, record: Record) -> "Applied":
        assert record.applied_at
        applied = cls(Path(record.run_path), record.finding_id, record.applied_at)
        applied.change_id, applied.root = record.id, record.root
        applied.paths = [edit.path for edit in record.edits if not edit.is_link]
        if record.form == "skill":
            applied.words = {path.parent.name for path in applied.paths}
        else:
            applied.words = {record.text}
        return applied

    def is_of(self, rule: Standing) -> bool:
        if self.paths and real(rule.path) not in self.paths:
            return False
        if rule.name:
            return rule.name in self.words
        return any(has_rule(rule.text, words) for words in self.words)


def add_findings(applied: Sequence[Applied]) -> None:
    """A run that is damaged or gone leaves its rules to be known by their own words."""
    for run, digest in {(each.run, each.findings_digest) for each in applied}:
        with suppress(MinerError, OSError):
            for finding in read_findings(run, digest)[1] if digest else ():
                for each in applied:
                    if (each.run, each.finding_id) == (run, finding["id"]):
                        _add_finding(each, finding)


def _add_finding(applied: Applied, finding: StoredPublishedFinding) -> None:
    counted = [item for item in finding["evidence"] if not item["context"]]
    applied.projects = sorted({item["project"] for item in counted})
    applied.key = finding["key"]
    typed = (item for item in counted if item["speaker"] == "human" and not item.get("pasted"))
    applied.quotes = [item["quote"] for item in typed]
    if not applied.change_id:
        skill = finding.get("skill")
        applied.words = {skill["name"] if skill else finding["proposal"] or ""} - {""}


def files_for(root: Path, projects: Collection[str], applied: Iterable[Applied]) -> Iterator[Path]:
    """Those that were written for this project. Unless it is on this disk, they lie elsewhere."""
    for each in applied:
        is_elsewhere = not root.is_dir() and not set(each.projects).isdisjoint(projects)
        if is_elsewhere or each.root == root:
            yield from each.paths


def credit(standing: Iterable[Standing], applied: Sequence[Applied]) -> None:
    for rule in standing:
        if found := next((each for each in applied if each.is_of(rule)), None):
            rule.finding_id, rule.change_id = found.finding_id, found.change_id
            rule.key, rule.quotes = found.key, found.quotes
            moment = round(found.at.timestamp() * 1000)
            if moment < rule.since or (found.change_id and rule.basis == "file"):
                rule.since, rule.basis = min(moment, rule.since), "applied"
