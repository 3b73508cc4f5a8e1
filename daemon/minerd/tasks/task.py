"""One task: what its analyst is given, and how its output is checked. All of it blocks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from minerd.base import disk
from minerd.cut.finished import CutTask
from minerd.cut.stored import SNIPPET
from minerd.findings.checks import Snippet, check_analysis
from minerd.findings.finding import Finding, Pointers
from minerd.findings.merge_checks import check_synthesis
from minerd.tasks import prompts, synthesis_input
from minerd.tasks.outputs import Accepted, Output
from minerd.tasks.rounds import Round


@dataclass(frozen=True)
class Brief:
    """What holds for all the tasks of a run."""

    goal: str | None
    task_tokens: int
    synthesis_tokens: int  # Less than the above where a smaller model has taken over.
    answer_tokens: int | None
    # The caller's, to find the user's own instruction files. It is never stored.
    environment: Mapping[str, str] = field(repr=False)


@dataclass
class Task(ABC):
    output: Output
    brief: Brief

    @property
    @abstractmethod
    def digests(self) -> dict[str, str]:
        """The digest of each input."""

    @property
    def finding_ids(self) -> list[str]:
        return []

    @cached_property
    def prompt(self) -> str:
        return self._joined(self._instructions())

    @property
    def prompt_without_pointers(self) -> str:
        return self.prompt

    def write_files(self) -> tuple[Path, Path]:
        """For a reader who does not take the prompt itself: the instructions and the input."""
        path = self.output.folder / "instructions.md"
        disk.write(path, self._instructions().encode())
        return path, self._input_file()

    @abstractmethod
    def check(self, text: str, accepted: Accepted) -> None:
        """Fills in what the text says, or raises OutputRefused."""

    def _joined(self, instructions: str) -> str:
        return f"{instructions}\n{self._input}\n{prompts.END_OF_INPUT}\n"

    @abstractmethod
    def _instructions(self) -> str: ...

    @property
    @abstractmethod
    def _input(self) -> str: ...

    @abstractmethod
    def _input_file(self) -> Path: ...


@dataclass
class AnalysisTask(Task):
    cut_task: CutTask
    pointers: Mapping[str, Pointers]  # By task.

    @property
    def digests(self) -> dict[str, str]:
        return self.cut_task.digests

    @property
    def prompt_without_pointers(self) -> str:
        return self._joined(prompts.analysis_instructions(self.brief.goal, self.brief.task_tokens))

    def check(self, text: str, accepted: Accepted) -> None:
        snippet = Snippet(self.cut_task.id, self.cut_task.passages())
        accepted.findings = check_analysis(text, snippet)

    def _instructions(self) -> str:
        flagged = self.pointers[self.cut_task.id]
        return prompts.with_pointers(self.brief.goal, flagged, self.brief.task_tokens)

    @cached_property
    def _input(self) -> str:
        return self.cut_task.read(SNIPPET).decode()

    def _input_file(self) -> Path:
        return self.cut_task.folder / SNIPPET


@dataclass
class SynthesisTask(Task):
    round: Round
    findings: dict[str, Finding]

    @cached_property
    def digests(self) -> dict[str, str]:
        return self.round.digests(self.findings)

    @property
    def finding_ids(self) -> list[str]:
        return list(self.findings)

    def check(self, text: str, accepted: Accepted) -> None:
        accepted.synthesis = check_synthesis(text, self.findings, self.round.rules)

    def _instructions(self) -> str:
        return prompts.synthesis_instructions(
            self.brief.goal, self.brief.synthesis_tokens, final=self.round.final
        )

    @cached_property
    def _input(self) -> str:
        return synthesis_input.describe(self.findings, self.round)

    def _input_file(self) -> Path:
        path = self.output.folder / "inputs.md"
        disk.write(path, self._input.encode())
        return path
