"""The `task.*` methods and `run.finish`, by which a coordinator drives a run."""

from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol.base import Count, Model
from minerd_protocol.run import Keyed, RunParams, TaskCounts

Short = Annotated[str, Field(min_length=1, max_length=2000)]


class OwnerParams(RunParams):
    epoch: int | None = None
    """The epoch of the caller's lease. The write is refused if the run has changed owner since."""


class NextParams(OwnerParams, Keyed):
    delegate: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    """Who will do the task. A delegate that has one already gets the same again."""


class Assignment(Model):
    task_id: str | None = None
    """None when no task is ready."""
    kind: Literal["analysis", "synthesis"] | None = None
    attempt: int | None = None
    instructions_path: str | None = None
    input_paths: list[str] = []
    output_path: str | None = None
    finding_ids: list[str] = []
    """For a synthesis, its inputs in order."""
    pages: int = 0
    """How many pages `task.read` has."""
    can_finish: bool = False
    next_step: str


class AttemptParams(RunParams):
    task: str
    attempt: Count


class ReadParams(AttemptParams):
    page: Count = 1


class InputPage(Model):
    text: str
    page: int
    pages: int
    delivered: bool
    """Every page of this attempt has now been handed over."""


class ReportParams(AttemptParams, OwnerParams):
    text: str | None = None
    """The output. With none, it is read from the attempt's `outputPath`."""
    finding_ids: list[str] | None = None
    """The ordered inputs of a synthesis. They must be the planned ones, which are the default."""


class FailParams(AttemptParams, OwnerParams):
    reason: Short


class Receipt(Model):
    task_id: str
    attempt: int
    findings: int
    delivery: Literal["proven", "asserted"]
    tasks: TaskCounts


class FinishParams(OwnerParams):
    coverage_verified: bool = False
    """Every input was read to its end, with no sampling and no compaction."""
    workers_finished: bool = False
