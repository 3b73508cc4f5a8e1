"""What every analyst is, and what it may do with the run that it works on."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal, Protocol, Self

from minerd.base.caller import Caller
from minerd.base.settings import Settings, SettingsFile
from minerd.cut.finished import Cut
from minerd.llm.reply import LanguageModel
from minerd.processes.children import ChildMarker
from minerd.processes.crew import Crew
from minerd.processes.pool import Pool
from minerd.tasks.board import Board
from minerd.tasks.prompts import instruction_tokens
from minerd.tasks.rounds import LastStep
from minerd_protocol._remedies import option, remedy
from minerd_protocol.base import Analyst as AnalystName
from minerd_protocol.errors import AnalystUnavailable
from minerd_protocol.run import MIN_TASK_TOKENS, AnalystChoice, Estimate, Options, Usage

# The fields of AnalystChoice that only some analysts take.
ChoiceField = Literal["model", "max_cost", "command", "delegates"]


class RunAtWork(Protocol):
    """A run, as far as its analyst can see and change it."""

    id: str
    board: Board
    pool: Pool
    options: Options
    settings: Settings
    child_marker: ChildMarker

    def count_done(self, analysed: int) -> None: ...

    def report(self, phase: str, done: int, total: int) -> None: ...

    def note_usage(self, usage: Usage) -> None: ...

    def earlier_cuts(self) -> Iterable[tuple[Path, Cut]]:
        """Blocks. The folder and the cut of the run that this one repeats, if it is alike."""

    def cuts_with_same_goal(self) -> Iterable[tuple[Path, Cut]]:
        """Blocks. The folder and the cut of each other run that put this goal to a model."""

    def runs_with_notes(self) -> list[Path]:
        """Blocks. The other runs that have a cache, the newest first."""

    async def await_approval(self, estimate: Estimate, usage: Usage) -> None: ...

    async def end_analysis(self) -> None:
        """Moves the run on to synthesis, unless it is there already."""

    async def publish(self) -> None:
        """Writes the results and completes the run. With a crew, the next three do that."""

    async def prepare_results(self, crew: Crew) -> None:
        """Has a worker with nothing else to do load what `write_results` will need."""

    async def write_results(self, crew: Crew, *first: LastStep) -> dict[str, str]:
        """The worker does `first` beforehand. Returns the digests."""

    async def complete(self, digests: dict[str, str]) -> None:
        """No worker may be left by now."""


@dataclass(frozen=True)
class Analyst:
    """A subclass is one kind of analyst. An instance is that kind as a caller chose it for a run.

    An instance may hold the caller's environment, which is why it is never stored.
    """

    name: ClassVar[AnalystName]
    description: ClassVar[str]  # It says where the snippets go.
    takes: ClassVar[frozenset[ChoiceField]] = frozenset()
    # It cites all that it finds, merges in one round, and does not interpret the goal.
    rule_based: ClassVar[bool] = False
    # It takes its tasks through the `task.*` methods, so the daemon does not call `work`.
    external: ClassVar[bool] = False
    # The daemon sends the snippets away for it, so no run goes on with it unless asked to.
    needs_permission: ClassVar[bool] = False
    # The harness whose program it runs. That program's model has seen such history before.
    harness: ClassVar[str | None] = None
    # Even with no plan, it defaults to the standing goal, and for that to the detail `prompts`.
    takes_standing_goal: ClassVar[bool] = False

    choice: AnalystChoice
    llm: LanguageModel | None = None

    @classmethod
    def is_available(cls, caller: Caller) -> bool:
        """Blocks."""
        return True

    @classmethod
    async def create(
        cls, choice: AnalystChoice, caller: Caller, settings: SettingsFile, state: Path
    ) -> Self:
        """Raises, before anything is written or sent, if it cannot work."""
        return cls(choice)

    async def work(self, run: RunAtWork) -> None:
        """Does the missing tasks, and has the run published."""
        raise NotImplementedError

    def fit(self, task_tokens: int) -> int:
        """The size of task that this analyst can take."""
        if self.llm is None or self.llm.task_tokens is None:
            return task_tokens
        if self.llm.task_tokens < MIN_TASK_TOKENS:
            message = f"The context window of {self.llm.model} is too small for any task."
            raise AnalystUnavailable(message, remedy("Choose a larger {}.", option("model")))
        return min(task_tokens, self.llm.task_tokens)

    def check_fits(self, cut: Cut, goal: str | None, task_tokens: int) -> None:
        """Blocks."""
        largest = max((task.tokens for task in cut.tasks), default=0)
        largest += instruction_tokens(goal, task_tokens)
        if self.llm and self.llm.prompt_tokens and largest > self.llm.prompt_tokens:
            raise AnalystUnavailable(
                f"{self.llm.model} is too small for this cut: its context window leaves "
                f"{self.llm.prompt_tokens:,} tokens for a task, and the largest has {largest:,}.",
                remedy(
                    "Choose a larger {}, or start a new run, which is cut to fit.", option("model")
                ),
            )
