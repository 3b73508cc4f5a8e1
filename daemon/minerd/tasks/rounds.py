"""The rounds of synthesis: what each was given, and the findings that stand after it."""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

import orjson

from minerd.base import disk
from minerd.findings.finding import Finding, Merge
from minerd.findings.instruction_files import Rules
from minerd.findings.sections import FINDING_ID
from minerd.tasks.outputs import Accepted, Output, read_record


@dataclass(slots=True)
class Round:
    number: int
    final: bool
    tasks: dict[str, list[str]]  # The ids of each task's input findings.
    unsynthesised: list[str] = field(default_factory=list)
    rules: Rules | None = None  # What a last round is shown of the instruction files.
    input_tokens: int = 0  # The room that each task has for its input.

    def digests(self, findings: Mapping[str, Finding]) -> dict[str, str]:
        # That of the findings as one JSON list, which for a whole run would be large to hold.
        listed = hashlib.sha256(b"[")
        for number, finding in enumerate(findings.values()):
            listed.update(b"," * bool(number) + orjson.dumps(finding))
        listed.update(b"]")
        return {"findings": listed.hexdigest(), "rules": disk.digest(orjson.dumps(self.rules))}

    def save(self, run: Path) -> None:
        path = _path(run, self.number)
        disk.make_folders(path.parent)
        disk.write(path, disk.as_json(self))

    def forget(self, run: Path) -> None:
        _path(run, self.number).unlink()
        disk.flush(_path(run, self.number).parent)


def _path(run: Path, number: int) -> Path:
    return run / "synthesis" / f"R{number}" / "round.json"


def planned_rounds(run: Path) -> Iterator[Round]:
    for number in count(1):
        if (planned := read_record(_path(run, number), Round)) is None:
            return
        yield planned


class Provenance(NamedTuple):
    """Who did an analysis, and how it got its input."""

    analyst: str
    model: str | None
    delivery: str
    reused: bool

    @classmethod
    def of(cls, accepted: Accepted) -> "Provenance":
        return cls(accepted.analyst, accepted.model, accepted.delivery, accepted.reused)


@dataclass(slots=True)
class MergedFindings:
    """The findings after the analyses and some rounds."""

    findings: dict[str, Finding]
    analysts: dict[str, Provenance] = field(default_factory=dict)
    dropped: list[tuple[Finding, str]] = field(default_factory=list)
    unsynthesised: list[str] = field(default_factory=list)
    answer: str = ""

    @classmethod
    def after_analysis(cls, run: Path, task_ids: Iterable[str]) -> "MergedFindings":
        standing = cls({})
        for task_id in task_ids:
            accepted = Output(run, task_id).required()
            standing.findings.update(
                (finding.id, _shared(finding)) for finding in accepted.findings
            )
            standing.analysts[task_id] = Provenance.of(accepted)
        return standing

    def inputs(self, ids: Iterable[str]) -> dict[str, Finding]:
        return {id: self.findings[id] for id in ids}

    def after(self, run: Path, finished: Round) -> "MergedFindings":
        left = finished.unsynthesised
        standing = MergedFindings(self.inputs(left), self.analysts, list(self.dropped), left)
        for task_id in finished.tasks:
            synthesis = Output(run, task_id).required().synthesis
            assert synthesis is not None
            standing.dropped += ((self.findings[id], reason) for id, reason in synthesis.dropped)
            became = {}
            for number, merge in enumerate(synthesis.merges, 1):
                finding = _merged(merge, f"{task_id}/F{number}", self.findings)
                finding.status = merge.status
                finding.rule = (
                    finished.rules.lines.get(merge.rule or "") if finished.rules else None
                )
                standing.findings[finding.id] = finding
                became.update(dict.fromkeys(merge.merges, finding.id))
            standing.answer = _renamed(synthesis.answer, became)
        return standing


def _shared(finding: Finding) -> Finding:
    """Keeps one copy of the long texts that thousands of findings have in common."""
    finding.prose = sys.intern(finding.prose)
    finding.proposal = finding.proposal and sys.intern(finding.proposal)
    for item in finding.evidence:
        item.source = sys.intern(item.source)
    return finding


def _renamed(answer: str, became: Mapping[str, str]) -> str:
    """The answer names its inputs, and its reader sees only what they were merged into."""

    def rename(listed: re.Match[str]) -> str:
        ids = FINDING_ID.findall(listed[0])
        return ", ".join(dict.fromkeys(became.get(id, id) for id in ids))

    return re.sub(rf"{FINDING_ID.pattern}(?:[,;]\s*{FINDING_ID.pattern})*", rename, answer)


def _merged(merge: Merge, id: str, inputs: Mapping[str, Finding]) -> Finding:
    evidence = [item for member in merge.merges for item in inputs[member].evidence]
    if merge.kind == "correction":
        evidence = [e if e.speaker == "human" else replace(e, context=True) for e in evidence]
    unique = sorted(dict.fromkeys(evidence), key=lambda item: item.time)
    return Finding(merge.title, merge.kind, merge.prose, merge.proposal, merge.key, id, unique)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """Corrections, then the human's other acts, then the rest; within each, by spread."""

    def order(finding: Finding) -> tuple[object, ...]:
        counted = finding.counted
        return (
            finding.kind != "correction",
            all(item.speaker != "human" for item in counted),
            -finding.sessions,
            -finding.occurrences,
            -max(item.time for item in counted),
            finding.title,
        )

    return sorted(findings, key=order)


class Quoted(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def cycle(self) -> int: ...
    @property
    def context(self) -> bool: ...


Q = TypeVar("Q", bound=Quoted)


def best_quotes(evidence: Sequence[Q], most: int) -> list[Q]:
    """One quote for each session, and then for further cycles if that leaves room. Evidence is
    in order of time, and the latest come first."""
    of_cycles: dict[tuple[str, int], Q] = {}
    for item in evidence:
        if not item.context:
            of_cycles.setdefault((item.source, item.cycle), item)
    latest_first = list(of_cycles.values())[::-1]
    leading = {item.source: item for item in reversed(latest_first)}
    return sorted(latest_first, key=lambda item: leading[item.source] is not item)[:most]
