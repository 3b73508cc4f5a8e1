"""One queue for every analyst: which tasks are missing, what each is given, and what comes next.

The folder is the authority. A Board is what was read from it, kept current by its own writes. It
blocks; only `task` and `accept` may run in several threads at once.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from minerd.base import disk
from minerd.cut.finished import Cut
from minerd.cut.stored import SNIPPET
from minerd.findings.checks import Snippet, check_analysis, check_synthesis
from minerd.findings.finding import Finding
from minerd.findings.instruction_files import Rules
from minerd.tasks import planning, prompts
from minerd.tasks.outputs import Accepted, Output
from minerd.tasks.rounds import MergedFindings, Round, planned_rounds


@dataclass(frozen=True)
class Brief:
    goal: str | None
    task_tokens: int
    synthesis_tokens: int  # Less than the above where a smaller model has taken over.
    answer_tokens: int | None
    # The caller's, to find the user's own instruction files. It is never stored.
    environment: Mapping[str, str] = field(repr=False)


@dataclass
class Task:
    output: Output
    instructions: str
    input: str
    input_path: Path
    digests: dict[str, str]
    snippet: Snippet | None = None
    findings: dict[str, Finding] = field(default_factory=dict)
    rules: Rules | None = None

    @property
    def prompt(self) -> str:
        return f"{self.instructions}\n{self.input}\n{prompts.END_OF_INPUT}\n"

    def write_files(self) -> tuple[Path, Path]:
        """For a reader who does not take the prompt itself: the instructions and the input."""
        path = self.output.folder / "instructions.md"
        disk.write(path, self.instructions.encode())
        if self.snippet is None:
            disk.write(self.input_path, self.input.encode())
        return path, self.input_path

    def check(self, text: str, accepted: Accepted) -> None:
        """Fills in what the text says, or raises OutputRefused."""
        if self.snippet:
            accepted.findings = check_analysis(text, self.snippet)
        else:
            accepted.synthesis = check_synthesis(text, self.findings, self.rules)


class Board:
    def __init__(self, run: Path, cut: Cut, brief: Brief, last_round: int | None = None) -> None:
        """With `last_round`, the board stands as if no later round had been planned."""
        self.run, self.cut, self.brief = run, cut, brief
        self._cut_tasks = {task.id: task for task in cut.tasks}
        self.round: Round | None = None
        self._merged = MergedFindings({})
        self.missing = self._unaccepted(list(self._cut_tasks))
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
            standing = self._merged_now()
            planned = planning.next_round(
                standing.findings,
                self.round,
                prompts.snippet_tokens(self.brief.synthesis_tokens),
                self.brief.answer_tokens,
                self.brief.environment,
            )
            planned.save(self.run)
            self._enter(planned, standing)

    def task(self, task_id: str) -> Task:
        output, brief = Output(self.run, task_id), self.brief
        if cut_task := self._cut_tasks.get(task_id):
            passages = cut_task.passages()
            return Task(
                output,
                prompts.with_pointers(brief.goal, passages, brief.task_tokens),
                cut_task.read(SNIPPET).decode(),
                cut_task.folder / SNIPPET,
                cut_task.digests,
                Snippet(task_id, passages),
            )
        assert self.round is not None
        findings = self._merged.inputs(self.round.tasks[task_id])
        return Task(
            output,
            prompts.synthesis_instructions(brief.goal, self.round),
            planning.describe_inputs(findings, self.round),
            output.folder / "inputs.md",
            self.round.digests(findings),
            findings=findings,
            rules=self.round.rules,
        )

    def accept(self, task: Task, text: str, accepted: Accepted) -> None:
        task.check(text, accepted)
        task.output.commit(text, accepted)
        self.missing.pop(task.output.task_id, None)

    def _merged_now(self) -> MergedFindings:
        if self.round is None:
            return MergedFindings.after_analysis(self.run, self._cut_tasks)
        return self._merged.after(self.run, self.round)

    def _enter(self, planned: Round, standing: MergedFindings) -> None:
        self.round, self._merged = planned, standing
        self.missing = self._unaccepted(list(planned.tasks))

    def _unaccepted(self, task_ids: list[str]) -> dict[str, None]:
        missing: dict[str, None] = {}
        for task_id in task_ids:
            output = Output(self.run, task_id)
            if not output.is_accepted():
                missing[task_id] = None
            elif not output.published.exists():
                output.complete_publication(output.required())
        return missing
