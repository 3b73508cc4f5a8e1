"""What workers do with the rules. Their findings pass the same checks as any analyst's.

The daemon imports this to name the jobs, so the rules are imported only where they run.
"""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final, NamedTuple

from minerd.cut.finished import CutTask
from minerd.cut.passage import Passage
from minerd.findings.checks import Snippet, check_drafts
from minerd.findings.finding import Draft, Finding, Pointers
from minerd.findings.kinds import CORRECTION
from minerd.findings.markdown import as_written, write_analysis
from minerd.tasks.outputs import Accepted, Output, commit
from minerd.tasks.rounds import MergedFindings
from minerd_protocol.errors import OutputRefused

NAME: Final = "signals"
_TASKS_IN_A_JOB = 32


@dataclass(slots=True)
class SignalsJob:
    run: Path
    tasks: Sequence[CutTask]
    failures_only: bool = False  # The tasks are a cut's wide ones.
    habits: Mapping[str, list[Draft]] = field(default_factory=dict)  # By task.
    detected: Mapping[str, bytes] = field(default_factory=dict)  # What `gather` found, by task.
    # It tells the last round where the user's own instruction files are.
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)


def batches(
    run: Path, tasks: Sequence[CutTask], *, failures_only: bool = False
) -> Iterator[SignalsJob]:
    for start in range(0, len(tasks), _TASKS_IN_A_JOB):
        yield SignalsJob(run, tasks[start : start + _TASKS_IN_A_JOB], failures_only)


class Gathered(NamedTuple):
    """The daemon only passes these on, and need not load their classes."""

    prompts: bytes
    detected: dict[str, bytes]  # The drafts of each task.


def gather(job: SignalsJob) -> Gathered:
    """Does all that can be done with the tasks before the whole run's habits are known."""
    from minerd.analysts.signals import table

    read = {task.id: table.read(task.id, task.passages()) for task in job.tasks}
    return Gathered(
        pickle.dumps([prompt for each in read.values() for prompt in each.prompts]),
        {id: pickle.dumps(each.drafts) for id, each in read.items()},
    )


def find_habits(gathered: Sequence[bytes]) -> dict[str, list[Draft]]:
    from minerd.analysts.signals.human.repetitions import drafts_by_task

    return drafts_by_task(prompt for part in gathered for prompt in pickle.loads(part))


def analyse_whole_run(job: SignalsJob) -> int:
    """A run that fits one job is spared the start of two more workers."""
    prompts, detected = gather(job)
    return analyse(replace(job, habits=find_habits([prompts]), detected=detected))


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
        passages = task.passages_by_label()
        snippet = Snippet(task.id, passages)
        if task.id in job.detected:
            detected = pickle.loads(job.detected[task.id])
        else:
            detected = detect(list(passages.values()), failures_only=job.failures_only)
        drafts = _with_occurrences(_beside(job.habits.get(task.id, []), detected))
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


def _beside(habits: Sequence[Draft], detected: Iterable[Draft]) -> list[Draft]:
    """A correction that shows a habit is no finding of its own."""
    cited = {c.label for habit in habits for c in habit.citations if c.kind == CORRECTION}
    own = (d for d in detected if d.kind != CORRECTION or d.citations[-1].label not in cited)
    return [*habits, *own]


def _with_occurrences(drafts: Iterable[Draft]) -> list[Draft]:
    return [draft for draft in drafts if not all(cited.context for cited in draft.citations)]


def _withdraw_misquotes(draft: Draft, snippet: Snippet) -> int:
    cited = draft.citations
    draft.citations = [c for c in cited if not isinstance(snippet.evidence(c, draft.kind), str)]
    return len(cited) - len(draft.citations)


def synthesise(job: SignalsJob) -> MergedFindings | None:
    """Returns the analyses, unless they are the wide tasks'."""
    from minerd.analysts.signals.last_round import merge_all

    analysed = merge_all(job.run, job.tasks, job.environment, failures_only=job.failures_only)
    return None if job.failures_only else analysed
