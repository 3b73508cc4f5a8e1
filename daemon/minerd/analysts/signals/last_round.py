"""Merges a run's findings. It is one round of one task, since code has no context to run out of."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from minerd.analysts.signals import table
from minerd.analysts.signals.failures.fixes.contradictions import withdraw_contradicted
from minerd.analysts.signals.grouping import alone
from minerd.analysts.signals.in_force import RulesInForce
from minerd.analysts.signals.jobs import NAME
from minerd.cut.finished import CutTask
from minerd.findings.finding import Finding, Merge, Synthesis
from minerd.findings.instruction_files import Rules, rules_in_force
from minerd.findings.instruction_folders import CitedFolders
from minerd.findings.markdown import as_written, write_synthesis
from minerd.findings.merge_checks import check_merges
from minerd.findings.ranking import ranked
from minerd.tasks.outputs import Accepted, Output, commit
from minerd.tasks.rounds import FAILURES_TASK, MergedFindings, Round, merged_finding

_TOKENS_OF_RULES = 200_000


def merge_all(
    run: Path,
    tasks: Sequence[CutTask],
    environment: Mapping[str, str],
    *,
    failures_only: bool,
) -> MergedFindings:
    """Returns the analyses, as it read them."""
    analysed = MergedFindings.after_analysis(run, (task.id for task in tasks))
    inputs = analysed.findings
    synthesis = _merge(analysed, tasks)
    merged = [merged_finding(each, str(at), inputs) for at, each in enumerate(synthesis.merges)]
    merged = ranked(merged)
    synthesis.merges = [synthesis.merges[int(finding.id)] for finding in merged]
    rules = _mark_rules_in_force(synthesis.merges, merged, tasks, environment)

    output = Output(run, FAILURES_TASK if failures_only else "R1/S0001")
    planned = Round(0 if failures_only else 1, True, {output.task_id: list(inputs)}, rules=rules)
    planned.save(run)
    text = write_synthesis(synthesis)
    headings = (number for number, line in enumerate(text.split("\n"), 1) if line.startswith("## "))
    synthesis.merges = [replace(as_written(each), line=next(headings)) for each in synthesis.merges]
    accepted = Accepted(output.next_attempt(), NAME, "proven", planned.digests(inputs))
    accepted.synthesis = check_merges(synthesis, inputs, rules, [])
    commit(output, text, accepted)
    return analysed


def _merge(analysed: MergedFindings, tasks: Sequence[CutTask]) -> Synthesis:
    own: list[Finding] = []
    foreign: list[Merge] = []
    for finding in analysed.findings.values():
        if analysed.authors[finding.id.partition("/")[0]].analyst == NAME:
            own.append(finding)
        else:  # Another analyst's finding has no key to be merged by.
            foreign.append(alone(finding))
    whole = table.merge(own)
    withdraw_contradicted(whole.merges, analysed.findings, tasks)
    whole.merges += foreign
    return whole


def _mark_rules_in_force(
    merges: Sequence[Merge],
    findings: Sequence[Finding],
    tasks: Sequence[CutTask],
    environment: Mapping[str, str],
) -> Rules:
    """Returns only the lines that were matched, since the run keeps a copy of them."""
    matched, folders = Rules(), CitedFolders(tasks)
    by_projects: dict[tuple[str, ...], list[tuple[Merge, Finding]]] = {}
    for merge, finding in zip(merges, findings, strict=True):
        if merge.proposal and not merge.skill:
            by_projects.setdefault(tuple(finding.projects), []).append((merge, finding))
    # A rule of one project does not hold in another.
    for proposing in by_projects.values():
        evidence = (item for _, finding in proposing for item in finding.counted)
        rules = rules_in_force(folders.of(evidence), environment, _TOKENS_OF_RULES)
        in_force = RulesInForce(rules)
        for merge, _ in proposing:
            if label := in_force.label_of(merge.proposal or ""):
                merge.status, merge.rule = "exists", f"L{len(matched.lines) + 1}"
                matched.lines[merge.rule] = rules.lines[label]
    return matched
