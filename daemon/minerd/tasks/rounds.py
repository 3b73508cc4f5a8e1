"""The rounds of synthesis: what each was given, and the findings that are left after it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from minerd.base import disk
from minerd.cut.finished import Cut, CutTask
from minerd.findings.finding import Finding, Merge
from minerd.findings.instruction_files import Rules
from minerd.findings.sections import FINDING_ID
from minerd.findings.stored import (
    StoredRules,
    input_digests,
    load_rules,
    store_finding,
    store_rules,
)
from minerd.tasks.outputs import Accepted, Output
from minerd.tasks.stored import ROUND, StoredRound

# At detail `prompts`, the signals also look for failures in the wide tasks. This task merges those,
# in a round of its own that no other takes anything from.
FAILURES_TASK = "R0/S0001"


@dataclass(slots=True)
class Round:
    """The plan of one round of synthesis."""

    number: int
    final: bool
    tasks: dict[str, list[str]]  # The ids of each task's input findings.
    unsynthesised: list[str] = field(default_factory=list)
    rules: Rules | None = None  # What a last round is shown of the instruction files.
    input_tokens: int = 0  # The room that each task has for its input.

    @property
    def is_for_a_model(self) -> bool:
        return self.input_tokens > 0

    def digests(self, findings: Mapping[str, Finding]) -> dict[str, str]:
        return input_digests(map(store_finding, findings.values()), self._stored_rules())

    def save(self, run: Path) -> None:
        stored: StoredRound = {
            "number": self.number,
            "final": self.final,
            "tasks": self.tasks,
            "unsynthesised": self.unsynthesised,
            "rules": self._stored_rules(),
            "input_tokens": self.input_tokens,
        }
        path = _path(run, self.number)
        disk.make_folders(path.parent)
        disk.write(path, ROUND.encode(stored))

    def _stored_rules(self) -> StoredRules | None:
        return store_rules(self.rules) if self.rules else None

    def forget(self, run: Path) -> None:
        _path(run, self.number).unlink()
        disk.flush(_path(run, self.number).parent)


def _path(run: Path, number: int) -> Path:
    return run / "synthesis" / f"R{number}" / "round.json"


def stored_rounds(run: Path) -> Iterator[StoredRound]:
    for number in count(1):
        if (stored := ROUND.read(_path(run, number))) is None:
            return
        yield stored


def stored_failures_round(run: Path) -> StoredRound | None:
    return ROUND.read(_path(run, 0)) if Output(run, FAILURES_TASK).is_accepted() else None


def analysed(run: Path, cut: Cut) -> list[CutTask]:
    """The tasks that a completed run has an analysis of."""
    return cut.all_tasks if stored_failures_round(run) else cut.tasks


def planned_rounds(run: Path) -> Iterator[Round]:
    return map(_load, stored_rounds(run))


def failures_round(run: Path) -> Round | None:
    return _load(stored) if (stored := stored_failures_round(run)) else None


def _load(stored: StoredRound) -> Round:
    return Round(
        number=stored["number"],
        final=stored["final"],
        tasks=stored["tasks"],
        unsynthesised=stored["unsynthesised"],
        rules=load_rules(stored["rules"]) if stored["rules"] else None,
        input_tokens=stored["input_tokens"],
    )


class Author(NamedTuple):
    """Who did an analysis, and how it got its input."""

    analyst: str
    model: str | None
    delivery: str
    reused: bool

    @classmethod
    def of(cls, accepted: Accepted) -> "Author":
        return cls(accepted.analyst, accepted.model, accepted.delivery, accepted.reused)


@dataclass(slots=True)
class MergedFindings:
    """The findings after the analyses and some rounds."""

    findings: dict[str, Finding]
    authors: dict[str, Author] = field(default_factory=dict)
    dropped: list[tuple[Finding, str]] = field(default_factory=list)
    unsynthesised: list[str] = field(default_factory=list)
    answer: str = ""
    order: list[str] | None = None  # The ids as the last round ordered them. Older runs have none.

    @classmethod
    def after_analysis(cls, run: Path, task_ids: Iterable[str]) -> "MergedFindings":
        merged = cls({})
        for task_id in task_ids:
            accepted = Output(run, task_id).required()
            merged.findings.update((finding.id, finding) for finding in accepted.findings)
            merged.authors[task_id] = Author.of(accepted)
        return merged

    @classmethod
    def after_all_rounds(
        cls, run: Path, cut: Cut, analysed: "MergedFindings | None" = None
    ) -> "MergedFindings":
        """`analysed` spares reading the analyses of `cut.tasks` again."""
        merged = analysed or cls.after_analysis(run, (task.id for task in cut.tasks))
        for finished in planned_rounds(run):
            merged = merged.after(run, finished)
        if planned := failures_round(run):
            failures = cls.after_analysis(run, (t.id for t in cut.wide_tasks)).after(run, planned)
            merged.findings |= failures.findings
            merged.authors |= failures.authors
            merged.dropped += failures.dropped
        return merged

    def inputs(self, ids: Iterable[str]) -> dict[str, Finding]:
        return {id: self.findings[id] for id in ids}

    def after(self, run: Path, finished: Round) -> "MergedFindings":
        left = finished.unsynthesised
        merged = MergedFindings(self.inputs(left), self.authors, list(self.dropped), left)
        for task_id in finished.tasks:
            accepted = Output(run, task_id).required()
            synthesis = accepted.synthesis
            assert synthesis is not None
            merged.dropped += ((self.findings[id], reason) for id, reason in synthesis.dropped)
            became = {}
            for number, merge in enumerate(synthesis.merges, 1):
                finding = merged_finding(merge, f"{task_id}/F{number}", self.findings)
                finding.status = merge.status
                # Code declines a proposal on purpose. A model may just have overlooked it.
                if finished.is_for_a_model:
                    finding.other_proposals = _other_proposals(merge, self.findings)
                finding.rule = (
                    finished.rules.lines.get(merge.rule or "") if finished.rules else None
                )
                merged.findings[finding.id] = finding
                became.update(dict.fromkeys(merge.merges, finding.id))
            merged.answer = _renamed(synthesis.answer, became)
            if finished.rules and accepted.revision > 1:
                merged.order = list(dict.fromkeys(became.values()))
        return merged


# A worker does it before it publishes. If it has read the analyses, it hands them on.
LastStep = Callable[[], MergedFindings | None]


def _renamed(answer: str, became: Mapping[str, str]) -> str:
    """The answer names its inputs, and its reader sees only what they were merged into."""

    def rename(listed: re.Match[str]) -> str:
        ids = FINDING_ID.findall(listed[0])
        return ", ".join(dict.fromkeys(became.get(id, id) for id in ids))

    return re.sub(rf"{FINDING_ID.pattern}(?:[,;]\s*{FINDING_ID.pattern})*", rename, answer)


def merged_finding(merge: Merge, id: str, inputs: Mapping[str, Finding]) -> Finding:
    """The result is an input of the next round, so this is part of the run format."""
    evidence = [item for member in merge.merges for item in inputs[member].evidence]
    if merge.kind == "correction":
        evidence = [e if e.speaker == "human" else replace(e, context=True) for e in evidence]
    corrections = {item: item for item in evidence if item.kind == "correction"}
    unique = [corrections.get(item, item) for item in dict.fromkeys(evidence)]
    unique.sort(key=lambda item: item.time)
    if merge.lead:
        leading = inputs[merge.lead].counted[0].reference if merge.lead in inputs else merge.lead
        for at, item in enumerate(unique):
            if item.reference == leading and not item.context:
                unique[at] = replace(item, lead=True)
                break
    finding = Finding(merge.title, merge.kind, merge.prose, merge.proposal, merge.key, id, unique)
    finding.skill, finding.listed = merge.skill, merge.listed
    return finding


def _other_proposals(merge: Merge, inputs: Mapping[str, Finding]) -> list[str]:
    """A proposal that the merge wrote itself replaces those of its inputs."""
    members = [inputs[id] for id in merge.merges]
    offered = [each for m in members for each in (m.proposal, *m.other_proposals) if each]
    if merge.proposal and merge.proposal not in offered:
        return []
    return [each for each in dict.fromkeys(offered) if each != merge.proposal]
