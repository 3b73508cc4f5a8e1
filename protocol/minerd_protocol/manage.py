"""The `run.*` methods that stop, resume, reuse, delete and browse runs."""

from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol.base import Count, Model, Params, Text
from minerd_protocol.run import AnalystChoice, Keyed, Place, RunParams


class CancelParams(RunParams):
    previous_runtime_stopped: bool = False
    """Asserts what minerd cannot see, as for another host. It never overrides `alive`."""
    workers_finished: bool = False
    """Asserts that no delegate still works on an open attempt."""
    confirmed_run_id: str | None = None
    """The run's whole id, without which neither assertion is taken."""


class ResumeParams(CancelParams, AnalystChoice, Keyed):
    concurrency: Count | None = None
    workers: Count | None = None
    skip_unsupported: bool = False
    """For a run without a cut, whose sources are covered afresh."""
    accept: list[str] = []
    """Tasks under review whose file is to be checked and taken as it is."""
    set_aside: list[str] = []
    """Tasks under review that are to be done again. Their files are kept under another name."""


class ReuseParams(RunParams, Place, AnalystChoice, Keyed):
    goal: Text
    concurrency: Count | None = None


class DeleteParams(RunParams):
    confirmed: bool = False
    confirmed_run_id: str | None = None


class Deleted(Model):
    run_id: str
    path: str


class RepairParams(Params):
    folder: Text
    action: Literal["move", "delete"] | None = None
    """With none, nothing changes and the result is an offer."""
    confirmed_folder: Text | None = None
    """The offer's `folder`, as the user approved it."""
    destination: Text | None = None
    """For `move`: the place that the user approved."""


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
