"""One queue for every analyst: which tasks are missing, what each is given, and what comes next.

The folder is the authority. A Board is what was read from it, kept current by its own writes. It
blocks; only `task` and `accept` may run in several threads at once.
"""

from collections.abc import Iterable
from pathlib import Path

from minerd.cut.finished import Cut, CutTask
from minerd.findings.finding import Pointers
from minerd.tasks import planning, prompts
from minerd.tasks.inert import as_checked
from minerd.tasks.outputs import Accepted, Output, commit
from minerd.tasks.rounds import MergedFindings, Round, planned_rounds
from minerd.tasks.task import AnalysisTask, Brief, SynthesisTask, Task


class Board:
    def __init__(self, run: Path, cut: Cut, brief: Brief, last_round: int | None = None) -> None:
        """With `last_round`, the board stands as if no later round had been planned."""
        self.run, self.cut, self.brief = run, cut, brief
        self._cut_tasks = {task.id: task for task in cut.tasks}
        self.pointers: dict[str, Pointers] = {}  # A worker finds them, before a prompt is made.
        self.round: Round | None = None
        self._merged = MergedFindings({})
        self.missing = self.unaccepted(list(self._cut_tasks))
        for planned in planned_rounds(run):
            if self.missing or (last_round is not None and planned.number > last_round):
                break
            self._enter(planned, self._merged_now())

    @property
    def finished(self) -> bool:
        return bool(self.round and self.round.final and not self.missing)

    @property
    def analysed(self) -> int:
        return len(self._cut_tasks) - (0 if self.round else len(self.missing))

    def advance(self) -> None:
        """Plans the next round, if the one before it is done."""
        if not self.missing and not self.finished:
            merged = self._merged_now()
            planned = planning.next_round(
                merged.findings,
                self.cut,
                self.round,
                prompts.snippet_tokens(self.brief.synthesis_tokens),
                self.brief.answer_tokens,
                self.brief.environment,
            )
            planned.save(self.run)
            self._enter(planned, merged)

    def task(self, task_id: str) -> Task:
        output = Output(self.run, task_id)
        if cut_task := self._cut_tasks.get(task_id):
            return AnalysisTask(output, self.brief, cut_task, self.pointers)
        assert self.round is not None
        findings = self._merged.inputs(self.round.tasks[task_id])
        return SynthesisTask(output, self.brief, self.round, findings)

    def without_pointers(self, task_ids: Iterable[str]) -> list[CutTask]:
        """Those analyses among the tasks whose prompts cannot be made yet."""
        wanted = (id for id in task_ids if id in self._cut_tasks and id not in self.pointers)
        return [self._cut_tasks[id] for id in wanted]

    def accept(self, task: Task, text: str, accepted: Accepted) -> None:
        text = as_checked(text)
        task.check(text, accepted)
        commit(task.output, text, accepted)
        self.missing.pop(task.output.task_id, None)

    def _merged_now(self) -> MergedFindings:
        if self.round is None:
            return MergedFindings.after_analysis(self.run, self._cut_tasks)
        return self._merged.after(self.run, self.round)

    def _enter(self, planned: Round, merged: MergedFindings) -> None:
        self.round, self._merged = planned, merged
        self.missing = self.unaccepted(list(planned.tasks))

    def unaccepted(self, task_ids: list[str]) -> dict[str, None]:
        missing: dict[str, None] = {}
        for task_id in task_ids:
            output = Output(self.run, task_id)
            if not output.is_accepted():
                missing[task_id] = None
            elif not output.published.exists():
                output.complete_publication(output.required())
        return missing
