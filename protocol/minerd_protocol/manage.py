"""The `run.*` methods that stop, resume, reuse, delete and browse runs."""

from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol._declare import ActiveRunParams, Approved, Method, Tool, ToolParams
from minerd_protocol.base import Count, Detail, Model, Params, Text
from minerd_protocol.findings import FindingReference
from minerd_protocol.run import AnalystChoice, Choice, Keyed, Place, RunInfo, RunParams


class _Assertions(Params):
    previous_runtime_stopped: bool = False
    """Asserts what minerd cannot see, as for another host. It never overrides `alive`."""
    workers_finished: bool = False
    """Asserts that no delegate still works on an open attempt."""
    confirmed_run_id: str | None = None
    """The run's whole id, without which neither assertion is taken."""


class CancelParams(_Assertions, RunParams):
    pass


class _Review(Params):
    accept: list[str] = []
    """Tasks under review whose file is to be checked and taken as it is."""
    set_aside: list[str] = []
    """Tasks under review that are to be done again. Their files are kept under another name."""


class ResumeParams(_Review, CancelParams, AnalystChoice, Keyed):
    concurrency: Count | None = None
    workers: Count | None = None
    skip_unsupported: bool = False
    """For a run without a cut, whose sources are covered afresh."""


class _NewGoal(Place):
    goal: Text
    concurrency: Count | None = None


class ReuseParams(_NewGoal, RunParams, AnalystChoice, Keyed):
    detail: Detail | None = None
    """`prompts` narrows the cut. No other level can be made from one."""


class _Deletion(Params):
    confirmed: bool = False
    confirmed_run_id: str | None = None


class DeleteParams(_Deletion, RunParams):
    pass


class Deleted(Model):
    run_id: str
    path: str


class _RepairRequest(Params):
    folder: Text
    action: Literal["move", "delete"] | None = None
    """With none, nothing changes and the result is an offer."""
    destination: Text | None = None
    """For `move`: the place that the user approved."""


class RepairParams(_RepairRequest):
    confirmed_folder: Text | None = None
    """The offer's `folder`, as the user approved it."""


class Repair(Model):
    folder: str
    problem: str
    destination: str | None
    action: Literal["move", "delete"] | None
    """What was done."""


class TasksParams(RunParams):
    offset: Annotated[int, Field(ge=0)] = 0
    limit: Count = 50


class TaskStatus(Model):
    task_id: str
    kind: Literal["analysis", "synthesis"]
    status: Literal["pending", "open", "failed", "accepted"]
    attempts: int
    reason: str | None = None
    """Why the last attempt failed."""


class TaskPage(Model):
    tasks: list[TaskStatus]
    total: int


class TextParams(RunParams):
    task: str | None = None
    """The task whose accepted output is wanted. With none, the summary."""
    page: Count = 1


class TextPage(Model):
    path: str
    text: str
    page: int
    pages: int


class Abort(_Assertions, ActiveRunParams):
    descriptions = {"confirmed_run_id": "Needed with either assertion, and typed by the user."}


class Resume(_Review, Abort, Choice):
    concurrency: Count | None = None

    descriptions = {"accept": "Tasks under review whose file the user accepts."}


class Reuse(_NewGoal, RunParams, Choice):
    pass


class Delete(_Deletion, ActiveRunParams):
    descriptions = {
        "confirmed": "The user has explicitly approved this.",
        "confirmed_run_id": "As the user typed it.",
    }


class RepairFolder(_RepairRequest, ToolParams):
    confirmed: Approved = False

    descriptions = {"action": "With none, nothing changes and you get an offer."}


class Browse(ToolParams):
    workdir: Text | None = None
    page: Count = 1


class Inspect(ActiveRunParams):
    part: FindingReference | None = None
    """`summary`, `tasks`, a task's id, or a finding's number or id. With none, an overview."""
    page: Count = 1


RUN_CANCEL = Method(
    "run.cancel", CancelParams, RunInfo, "Stop a run. Returns once its children are reaped."
)
RUN_RESUME = Method(
    "run.resume",
    ResumeParams,
    RunInfo,
    "Do what is missing. A run without a cut returns to intake.",
    grants_lease=True,
)
RUN_REUSE = Method(
    "run.reuse", ReuseParams, RunInfo, "Start a new run on another's cut.", grants_lease=True
)
RUN_DELETE = Method("run.delete", DeleteParams, Deleted, "Delete a run's folder.")
RUN_REPAIR = Method(
    "run.repair", RepairParams, Repair, "Move or delete a folder with no usable run.json."
)
RUN_TASKS = Method("run.tasks", TasksParams, TaskPage, "A page of a run's tasks.")
RUN_TEXT = Method("run.text", TextParams, TextPage, "A page of the summary or of a task's output.")

MINER_ABORT = Tool("miner_abort", Abort, "Cancel a run. What was accepted is kept.")
MINER_BROWSE_WORKDIR = Tool(
    "miner_browse_workdir", Browse, "List runs, newest first.", effect="reads"
)
MINER_INSPECT_RUN = Tool(
    "miner_inspect_run", Inspect, "Read a run's results or its tasks.", effect="reads"
)
MINER_RESUME_RUN = Tool(
    "miner_resume_run", Resume, "Go on with a stopped run, with an analyst chosen anew."
)
MINER_REUSE_CUT = Tool(
    "miner_reuse_cut", Reuse, "Start a run with a new goal on another run's snippets."
)
MINER_DELETE_RUN = Tool("miner_delete_run", Delete, "Delete a run for good.", effect="destroys")
MINER_REPAIR_FOLDER = Tool(
    "miner_repair_folder",
    RepairFolder,
    "Move aside or delete a folder with no usable run.json.",
    effect="destroys",
)
