"""What workers do with the rules. Their findings pass the same checks as any analyst's.

The daemon imports this to name the jobs, so the rules are imported only where they run.
"""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Final, NamedTuple

import orjson

from minerd.analysts.signals.unchanged import earlier_analysis
from minerd.base.run_cache import Note
from minerd.cut.finished import CutTask
from minerd.cut.passage import Passage
from minerd.findings.checks import Snippet, check_drafts
from minerd.findings.finding import Citation, Draft, Finding, Pointers, Skill
from minerd.findings.kinds import CORRECTION
from minerd.findings.markdown import as_written, write_analysis
from minerd.tasks.inert import escaped
from minerd.tasks.outputs import Accepted, commit_analyses, store_accepted
from minerd.tasks.rounds import MergedFindings
from minerd_protocol.errors import OutputRefused

NAME: Final = "signals"
_TASKS_IN_A_JOB = 32


@dataclass(slots=True)
class SignalsJob:
    run: Path
    tasks: Sequence[CutTask]
    failures_only: bool = False  # The tasks are a cut's wide ones.
    # These are by task: what `find_habits` and `gather` gave, and where the same analysis lies.
    habits: Mapping[str, bytes] = field(default_factory=dict)
    detected: Mapping[str, bytes] = field(default_factory=dict)
    earlier: Mapping[str, Note] = field(default_factory=dict)
    # It tells the last round where the user's own instruction files are.
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)


def batches(
    run: Path, tasks: Sequence[CutTask], *, failures_only: bool = False
) -> Iterator[SignalsJob]:
    for start in range(0, len(tasks), _TASKS_IN_A_JOB):
        yield SignalsJob(run, tasks[start : start + _TASKS_IN_A_JOB], failures_only)


class Gathered(NamedTuple):
    """Both are by task. The daemon only passes them on, and need not load their classes."""

    prompts: dict[str, bytes]
    detected: dict[str, bytes]


class Analysed(NamedTuple):
    withdrawn: int  # No citation has to be withdrawn unless a rule is at fault.
    records: dict[str, str]  # The digest of each task's record.
    copied: int  # So many analyses came from an earlier run.


def gather(job: SignalsJob) -> Gathered:
    """Does all that can be done with the tasks before the whole run's habits are known."""
    from minerd.analysts.signals import table
    from minerd.analysts.signals.human.packing import pack_prompts

    gathered = Gathered({}, {})
    for task in job.tasks:
        read = table.read(task.id, task.passages())
        gathered.prompts[task.id] = pack_prompts(read.prompts)
        gathered.detected[task.id] = pickle.dumps(read.drafts)
    return gathered


def load_habits(_: None) -> None:
    """SciPy takes as long to load as the habits take to find."""
    import_module("minerd.analysts.signals.human.repetitions")
    import_module("minerd.analysts.signals.human.likeness")


def find_habits(prompts: Mapping[str, bytes]) -> dict[str, bytes]:
    """Each task's drafts are JSON, whose bytes are the same whenever the drafts are."""
    from minerd.analysts.signals.human.packing import unpack_prompts
    from minerd.analysts.signals.human.repetitions import drafts_by_task

    found = drafts_by_task(unpack_prompts(prompts))
    return {task: orjson.dumps(drafts) for task, drafts in found.items()}


def _habits(json: bytes) -> Iterator[Draft]:
    for fields in orjson.loads(json):
        fields["citations"] = [Citation(**cited) for cited in fields["citations"]]
        fields["skill"] = fields["skill"] and Skill(**fields["skill"])
        yield Draft(**fields)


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


def analyse(job: SignalsJob) -> Analysed:
    withdrawn, copied, outputs = 0, 0, {}
    for task in job.tasks:
        if task.id in job.earlier and (same := earlier_analysis(job.earlier[task.id], task)):
            outputs[task.id] = same
            copied += 1
            continue
        text, findings, misquotes = _analyse(task, job)
        withdrawn += misquotes
        accepted = Accepted(1, NAME, "proven", task.digests, findings=findings)
        outputs[task.id] = escaped(text).encode(), store_accepted(accepted)
    return Analysed(withdrawn, commit_analyses(job.run, outputs), copied)


def _analyse(task: CutTask, job: SignalsJob) -> tuple[str, list[Finding], int]:
    passages = task.passages_by_label()
    snippet, withdrawn = Snippet(task.id, passages), 0
    if task.id in job.detected:
        detected = pickle.loads(job.detected[task.id])
    else:
        detected = detect(list(passages.values()), failures_only=job.failures_only)
    drafts = _with_occurrences(_beside(list(_habits(job.habits.get(task.id, b"[]"))), detected))
    try:
        findings = check_drafts(list(map(as_written, drafts)), snippet, [])
    except OutputRefused:
        # A rule that misquotes some unforeseen text must not block the whole run.
        withdrawn = sum(_withdraw_misquotes(draft, snippet) for draft in drafts)
        drafts = _with_occurrences(drafts)
        findings = check_drafts(list(map(as_written, drafts)), snippet, [])
    return write_analysis(drafts), findings, withdrawn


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
