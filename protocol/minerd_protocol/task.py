"""The `task.*` methods and `run.finish`, by which a coordinator drives a run."""

from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol._declare import ActiveRunParams, Method, Tool, ToolParams
from minerd_protocol.base import Count, Model, Params
from minerd_protocol.run import Keyed, RunInfo, RunParams, TaskCounts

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


class _WhichAttempt(Params):
    task: str
    attempt: Count


class AttemptParams(_WhichAttempt, RunParams):
    pass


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


class NextTask(ToolParams):
    delegate: str | None = None
    """A name for the subagent that will do the task."""


class Attempt(_WhichAttempt, ActiveRunParams):
    pass


class ReadTask(Attempt):
    page: Count = 1


class ReportOutput(Attempt):
    text: str | None = None
    """The output. With none, it is read from the task's output path."""


class FailTask(Attempt):
    reason: str


class Finish(ToolParams):
    coverage_verified: bool
    """Every input was read to its end, with no sampling or compaction."""
    workers_finished: bool
    """No subagent is still at work."""


TASK_NEXT = Method("task.next", NextParams, Assignment, "Open an attempt at the next task.")
TASK_READ = Method(
    "task.read", ReadParams, InputPage, "A page of an attempt's instructions and input."
)
TASK_REPORT = Method(
    "task.report", ReportParams, Receipt, "Have an attempt's output checked and accepted."
)
TASK_FAIL = Method("task.fail", FailParams, RunInfo, "Give up an attempt, which blocks the run.")
RUN_FINISH = Method(
    "run.finish", FinishParams, RunInfo, "Write the summary of a coordinator's run."
)

MINER_NEXT_TASK = Tool("miner_next_task", NextTask, "As coordinator, take the next task.")
MINER_READ_TASK = Tool(
    "miner_read_task", ReadTask, "Read a page of a task's instructions and input."
)
MINER_REPORT_OUTPUT = Tool(
    "miner_report_output", ReportOutput, "Have a task's output checked and accepted."
)
MINER_FAIL_TASK = Tool("miner_fail_task", FailTask, "Give up a task that you cannot read in full.")
MINER_FINISH = Tool(
    "miner_finish", Finish, "As coordinator, complete the run once all is accepted."
)
