"""What workers do with the rules. Their findings pass the same checks as any analyst's.

The daemon imports this to name the jobs, so the rules are imported only where they run.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from minerd.cut.finished import CutTask
from minerd.cut.passage import Passage
from minerd.findings.checks import Snippet, check_drafts
from minerd.findings.finding import Draft, Finding, Merge, Pointers, Synthesis
from minerd.findings.markdown import as_written, write_analysis, write_synthesis
from minerd.findings.merge_checks import check_merges
from minerd.tasks.outputs import Accepted, Output, commit
from minerd.tasks.rounds import FAILURES_TASK, MergedFindings, Round
from minerd_protocol.errors import OutputRefused

NAME: Final = "signals"
_TASKS_IN_A_JOB = 32


@dataclass(slots=True)
class SignalsJob:
    run: Path
    tasks: Sequence[CutTask]
    failures_only: bool = False  # The tasks are a cut's wide ones.


def batches(
    run: Path, tasks: Sequence[CutTask], *, failures_only: bool = False
) -> Iterator[SignalsJob]:
    for start in range(0, len(tasks), _TASKS_IN_A_JOB):
        yield SignalsJob(run, tasks[start : start + _TASKS_IN_A_JOB], failures_only)


def detect(passages: Sequence[Passage], *, failures_only: bool = False) -> list[Draft]:
    from minerd.analysts.signals import table

    return table.detect(passages, failures_only=failures_only)


def point_out(job: SignalsJob) -> dict[str, Pointers]:
    return {task.id: _flagged(detect(task.passages())) for task in job.tasks}


def _flagged(drafts: Iterable[Draft]) -> Pointers:
    numbers: dict[str, set[int]] = {}
    for draft in drafts:
        cited = (int(citation.label[1:]) for citation in draft.citations if not citation.context)
        numbers.setdefault(draft.kind, set()).update(cited)
    return {kind: [f"E{number}" for number in sorted(numbers[kind])] for kind in sorted(numbers)}


def analyse(job: SignalsJob) -> int:
    """Returns how many citations it had to withdraw, which is none unless a rule is at fault."""
    withdrawn, checked = 0, []
    for task in job.tasks:
        passages = task.passages()
        snippet = Snippet(task.id, passages)
        drafts = _with_occurrences(detect(passages, failures_only=job.failures_only))
        try:
            findings = check_drafts(list(map(as_written, drafts)), snippet, [])
        except OutputRefused:
            # A rule that misquotes some unforeseen text must not block the whole run.
            withdrawn += sum(_withdraw_misquotes(draft, snippet) for draft in drafts)
            drafts = _with_occurrences(drafts)
            findings = check_drafts(list(map(as_written, drafts)), snippet, [])
        checked.append((task, write_analysis(drafts), findings))

    def publish(task: CutTask, text: str, findings: list[Finding]) -> None:
        output = Output(job.run, task.id)
        accepted = Accepted(output.next_attempt(), NAME, "proven", task.digests, findings=findings)
        commit(output, text, accepted)

    # A file system serves flushes that wait at the same time with one write of its journal.
    with ThreadPoolExecutor(_TASKS_IN_A_JOB) as threads:
        for published in [threads.submit(publish, *each) for each in checked]:
            published.result()
    return withdrawn


def _with_occurrences(drafts: Iterable[Draft]) -> list[Draft]:
    return [draft for draft in drafts if not all(cited.context for cited in draft.citations)]


def _withdraw_misquotes(draft: Draft, snippet: Snippet) -> int:
    cited = draft.citations
    draft.citations = [c for c in cited if not isinstance(snippet.evidence(c, draft.kind), str)]
    return len(cited) - len(draft.citations)


def synthesise(job: SignalsJob) -> None:
    """One round of one task, since code has no context to run out of."""
    merged = MergedFindings.after_analysis(job.run, (task.id for task in job.tasks))
    findings = merged.findings
    output = Output(job.run, FAILURES_TASK if job.failures_only else "R1/S0001")
    planned = Round(0 if job.failures_only else 1, True, {output.task_id: list(findings)})
    planned.save(job.run)
    synthesis = _merge(merged, job.tasks)
    text = write_synthesis(synthesis)
    synthesis.merges = list(map(as_written, synthesis.merges))
    accepted = Accepted(output.next_attempt(), NAME, "proven", planned.digests(findings))
    accepted.synthesis = check_merges(synthesis, findings, None, [])
    commit(output, text, accepted)


def _merge(merged: MergedFindings, tasks: Sequence[CutTask]) -> Synthesis:
    from minerd.analysts.signals import table
    from minerd.analysts.signals.failures.fixes.contradictions import withdraw_contradicted

    whole = Synthesis()
    own: list[Finding] = []
    for f in merged.findings.values():
        if merged.authors[f.id.partition("/")[0]].analyst == NAME:
            own.append(f)
        else:  # Another analyst's finding has no key to be merged by.
            whole.merges.append(Merge(f.title, f.kind, f.prose, f.proposal, f.key, [f.id]))
    part = table.merge(own)
    withdraw_contradicted(part.merges, merged.findings, tasks)
    whole.merges += part.merges
    whole.dropped += part.dropped
    return whole
