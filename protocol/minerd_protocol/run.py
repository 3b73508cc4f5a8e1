"""The `run.*` methods, from intake to verification."""

from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol._declare import ActiveRunParams, Approved, Method, Tool, ToolParams
from minerd_protocol._run_info import BrokenFolder as BrokenFolder
from minerd_protocol._run_info import CutSource as CutSource
from minerd_protocol._run_info import CutTotals as CutTotals
from minerd_protocol._run_info import Failure as Failure
from minerd_protocol._run_info import RunInfo as RunInfo
from minerd_protocol._run_info import RunList as RunList
from minerd_protocol._run_info import TaskCounts as TaskCounts
from minerd_protocol._run_info import Usage as Usage
from minerd_protocol._run_info import Verification as Verification
from minerd_protocol._run_plan import AnalystChoice as AnalystChoice
from minerd_protocol._run_plan import AnalystInfo as AnalystInfo
from minerd_protocol._run_plan import AnalystOffer as AnalystOffer
from minerd_protocol._run_plan import CutSize as CutSize
from minerd_protocol._run_plan import Estimate as Estimate
from minerd_protocol._run_plan import ModelInfo as ModelInfo
from minerd_protocol._run_plan import ModelOffer as ModelOffer
from minerd_protocol._run_plan import ModelParams as ModelParams
from minerd_protocol._run_plan import Options as Options
from minerd_protocol._run_plan import Plan as Plan
from minerd_protocol._run_plan import Terms as Terms
from minerd_protocol.base import Analyst, Count, Detail, Model, NoParams, Params, Text
from minerd_protocol.selection import Coverage, PreviewParams

MIN_TASK_TOKENS = 2000


class RunParams(Params):
    run: Text
    """An id, a unique prefix of one, the path of a run folder, or `last`."""


class Keyed(Params):
    request_key: Annotated[str, Field(max_length=100)] | None = None
    """Any unique text. A repeat of the request with the same key gets the first one's result."""


class Place(Params):
    workdir: Text | None = None
    name: Text | None = None


class Suggestions(Model):
    workdir: str
    name: str
    workers: int


class Intake(Model):
    run_id: str
    suggestions: Suggestions
    warnings: list[str]


class SelectParams(PreviewParams, RunParams):
    """Without `selection`, a run that has one is selected by it again, with the same dates."""


class Selected(Model):
    coverage_id: str
    coverage: Coverage
    refusal: Failure | None
    """Why this coverage cannot be confirmed."""


class PlanParams(RunParams, Place, AnalystChoice):
    coverage_id: str
    """From the `run.select` whose coverage the user sees."""
    goal: Text | None = None
    detail: Detail | None = None
    task_tokens: Annotated[int, Field(ge=MIN_TASK_TOKENS)] | None = None
    redact: bool | None = None
    """On unless this is false."""


class ConfirmParams(PlanParams):
    plan_id: str | None = None
    """From the latest `run.plan`. It stands for every other choice but `askApproval`, and approves
    the plan's estimate. Should the run's own come out higher, it waits for `run.approve`."""


class WatchParams(RunParams):
    until: Literal["prepared", "ended"] = "ended"
    """A run is prepared once it has its cut and, if a model is to do it, its estimate."""


class ListParams(Params):
    workdir: Text | None = None
    """With none, every workdir that was used."""
    offset: Annotated[int, Field(ge=0)] = 0
    limit: Count | None = None


class Choice(ToolParams):
    analyst: Analyst | None = None
    delegates: bool = False
    """For coordinator: the user allows you to hand tasks to subagents."""
    model: Text | None = None
    """For pi (provider/id), claude or codex."""
    max_cost: Annotated[float, Field(ge=0)] | None = None
    """For those three: US dollars."""
    confirmed: Approved = False


class Confirm(Place, Choice):
    coverage_id: str
    goal: Text | None = None
    """In the user's own words. Leave it out for the standing one."""
    detail: Detail | None = None


class Wait(ActiveRunParams):
    confirmed: Annotated[bool, Field(description="The user has approved the estimate.")] = False


RUN_ANALYSTS = Method("run.analysts", NoParams, AnalystOffer, "The analysts to choose from.")
RUN_MODEL = Method(
    "run.model",
    ModelParams,
    ModelInfo,
    "The model that an analyst would use, or why it cannot work. No model is called.",
)
RUN_OFFER = Method(
    "run.offer",
    RunParams,
    ModelOffer,
    "What a model would take to read a run's cut. No program is started.",
)
RUN_OPEN = Method("run.open", Keyed, Intake, "Begin a run's intake.")
RUN_SELECT = Method(
    "run.select",
    SelectParams,
    Selected,
    "Set the selection, withdrawing any confirmation. Earlier exclusions stay.",
)
RUN_PLAN = Method(
    "run.plan",
    PlanParams,
    Plan,
    "Fill in the defaults for a user to confirm, and price them. It sends and keeps nothing.",
)
RUN_CONFIRM = Method(
    "run.confirm",
    ConfirmParams,
    RunInfo,
    "Pin the shown selection in a new run folder.",
    grants_lease=True,
)
RUN_PREPARE = Method(
    "run.prepare",
    RunParams,
    RunInfo,
    "Start the cut and, unless a coordinator drives the run, all that follows. Returns at once.",
)
RUN_APPROVE = Method(
    "run.approve", RunParams, RunInfo, "Let a run that awaits approval call its model."
)
RUN_WATCH = Method(
    "run.watch", WatchParams, RunInfo, "Wait for a run, with progress notifications."
)
RUN_LIST = Method("run.list", ListParams, RunList, "A page of runs.")
RUN_SHOW = Method("run.show", RunParams, RunInfo, "One run.")
RUN_VERIFY = Method("run.verify", RunParams, Verification, "Recheck a run from its folder alone.")

MINER_START = Tool(
    "miner_start",
    NoParams,
    "Start minerd's guided analysis of the user's past coding-agent sessions. Use it when they "
    "ask to start miner, or what they keep correcting or what keeps failing across sessions.",
    always=True,
)
MINER_CONFIRM = Tool(
    "miner_confirm", Confirm, "Have the user confirm the plan and its cost, and start the run."
)
MINER_WAIT = Tool(
    "miner_wait", Wait, "Wait a while for the run, or pass on approval of its estimate."
)
