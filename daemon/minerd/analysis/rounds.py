"""The rounds of synthesis: what each was given, and the findings that stand after it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import orjson
from pydantic import TypeAdapter, ValidationError

from minerd import disk
from minerd.analysis.findings import Finding, Merge
from minerd.analysis.outputs import Output
from minerd_protocol.errors import RunDamaged


@dataclass(slots=True)
class Round:
    number: int
    final: bool
    tasks: dict[str, list[str]]  # The ids of each task's input findings.
    unsynthesised: list[str] = field(default_factory=list)

    def save(self, run: Path) -> None:
        path = _path(run, self.number)
        disk.make_folders(path.parent)
        disk.write(path, disk.as_json(self))


_ROUND = TypeAdapter(Round)


def _path(run: Path, number: int) -> Path:
    return run / "synthesis" / f"R{number}" / "round.json"


def planned_rounds(run: Path) -> Iterator[Round]:
    for number in count(1):
        try:
            yield _ROUND.validate_json(_path(run, number).read_bytes())
        except FileNotFoundError:
            return
        except ValidationError:
            message = f"{_path(run, number)} is not as it was written."
            raise RunDamaged(message, "Restore it from a backup.") from None


@dataclass(slots=True)
class Standing:
    """The findings after the analyses and some rounds."""

    findings: dict[str, Finding]
    dropped: list[tuple[Finding, str]] = field(default_factory=list)
    unsynthesised: list[str] = field(default_factory=list)
    answer: str = ""

    @classmethod
    def after_analysis(cls, run: Path, task_ids: Iterable[str]) -> "Standing":
        accepted = (Output(run, task_id).required() for task_id in task_ids)
        return cls({finding.id: finding for each in accepted for finding in each.findings})

    def inputs(self, ids: Iterable[str]) -> dict[str, Finding]:
        return {id: self.findings[id] for id in ids}

    def advance(self, run: Path, finished: Round) -> None:
        before, self.findings = self.findings, self.inputs(finished.unsynthesised)
        self.unsynthesised = finished.unsynthesised
        for task_id in finished.tasks:
            synthesis = Output(run, task_id).required().synthesis
            assert synthesis is not None
            self.answer = synthesis.answer
            self.dropped += ((before[id], reason) for id, reason in synthesis.dropped)
            for number, merge in enumerate(synthesis.merges, 1):
                finding = _merged(merge, f"{task_id}/F{number}", before)
                self.findings[finding.id] = finding


def inputs_digest(findings: Mapping[str, Finding]) -> str:
    return disk.digest(orjson.dumps(list(findings.values())))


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
