"""The `run.*` methods, from intake to verification."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from minerd_protocol._declare import ActiveRunParams, Approved, Method, Tool, ToolParams
from minerd_protocol.base import Analyst, Count, Detail, Model, NoParams, Params, State, Text
from minerd_protocol.lease import Assertion, Lease, OpenAttempt, PreviousRuntime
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


class AnalystChoice(Params):
    analyst: Analyst | None = None
    delegates: bool | None = None
    """The user allows a coordinator to hand tasks to its delegates."""
    model: Annotated[str, Field(pattern=r"^[^-\x00][^\x00]*$")] | None = None
    """For `pi`, `claude` and `codex`, as that program names it. By default its own default."""
    command: Text | None = None
    """For `command`. It is split into words as a shell would, and run without one."""
    max_cost: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """For the same three: no call starts once the run has cost this many US dollars."""
    ask_approval: bool = False
    """For any that calls a model: wait for `run.approve` once the estimate is there."""


class Suggestions(Model):
    workdir: str
    name: str
    workers: int


class AnalystInfo(Model):
    name: Analyst
    description: str
    """It says where the text goes."""
    calls_model: bool
    """The daemon sends the snippets away for it."""
    options: list[str]
    """Those of `model`, `maxCost`, `command` and `delegates` that apply to it."""


class AnalystOffer(Model):
    available: list[Analyst]
    """Those that the daemon can run by itself for this caller."""
    configured: Analyst | None
    command: str | None
    """From the settings, like `configured`."""
    concurrency: int
    installed: list[AnalystInfo] = []
    """The available ones, the models first."""
    missing: list[AnalystInfo] = []
    """Those whose program is not installed."""
    suggested: Analyst | None = None
    """The one to propose to a user who will see the cost first."""


class Intake(Model):
    run_id: str
    suggestions: Suggestions
    warnings: list[str]


class SelectParams(PreviewParams, RunParams):
    """Without `selection`, a run that has one is selected by it again, with the same dates."""


class Failure(Model):
    kind: str
    message: str
    hint: str
    remedy: list[dict[str, Any]] = []
    """The hint in parts, as in an error. It may be empty where the hint is plain text."""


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


class TaskCounts(Model):
    total: int = 0
    done: int = 0


class CutTotals(Model):
    entries: int
    shown: int
    omitted: dict[str, int]
    """The other entries, by reason. With `shown` they add up to `entries`."""
    cycles: int
    tasks: int
    tokens: int
    redactions: int
    secrets: int
    """Distinct secrets among the redactions."""
    standard_tokens: int | None = None
    """At detail `prompts`, the tokens of the cut that it was narrowed from."""


class CutSource(Model):
    run_id: str
    path: str
    """Where that run lay, relative to this run's folder."""


class Options(Model):
    workers: int
    concurrency: int
    delegates: bool = False
    model: str | None = None
    command: str | None = None
    """With any secrets redacted."""
    max_cost: float | None = None
    detail: Detail
    task_tokens: int
    redact: bool = True


class Terms(Model):
    """How Claude Code or Codex serves the user. Costs are then at list prices."""

    subscription: bool
    """The login is known to be a subscription, which does not pay them."""
    also_sent: list[str] = []
    """Files that the program adds to every request, unredacted."""


class ModelParams(Params):
    analyst: Literal["pi", "claude", "codex"]


class ModelInfo(Model):
    model: str
    terms: Terms | None


class Estimate(Model):
    """What is left for a model to do, made before its first call."""

    model: str
    tasks: int
    reused: int
    """Analyses taken over from earlier runs at no cost."""
    input_tokens: int
    output_tokens: int
    cost: float | None
    """US dollars, where the prices are known."""
    terms: Terms | None = None


class CutSize(Model):
    detail: Detail
    tasks: int
    tokens: int
    estimate: Estimate | None
    """None where the daemon calls no model."""


class Plan(Model):
    """What a confirmation would start."""

    plan_id: str
    goal: str | None
    coverage: Coverage
    analyst: AnalystInfo
    alternatives: list[AnalystInfo]
    options: Options
    path: str
    size: CutSize | None
    """That of a trial cut at `options.detail`. None for an analyst that costs nothing."""
    sizes: list[CutSize]
    """Where the goal leaves the detail open, those to let the user choose from. Otherwise empty."""
    warnings: list[str]


class Usage(Model):
    """Of every call so far, refused and failed ones too. A command reports no tokens."""

    calls: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost: float
    list_cost: float = 0
    """The part of `cost` that is at list prices, which a subscription does not pay."""
    unpriced: int = 0
    """Calls of `claude` or `codex` whose cost is unknown, and so is not in `cost`."""


class RunInfo(Model):
    run_id: str
    path: str | None
    """None during intake, before there is a folder."""
    name: str
    goal: str | None
    state: State
    analyst: Analyst
    created_at: datetime
    tasks: TaskCounts
    """The analysis tasks."""
    lease: Lease
    coverage: Coverage | None = None
    cut: CutTotals | None = None
    failure: Failure | None = None
    """Why the run is blocked or interrupted."""
    options: Options
    previous_runtime: PreviousRuntime | None = None
    """The latest verdict on a runtime that had the run before."""
    assertions: list[Assertion] = []
    open_attempts: list[OpenAttempt] = []
    """While there are any, a cancellation's clean-up waits for `workersFinished`."""
    cut_from: CutSource | None = None
    again_of: str | None = None
    """The id of the run that this one repeats."""
    estimate: Estimate | None = None
    awaits_approval: bool = False
    usage: Usage | None = None
    warnings: list[str] = []


class ListParams(Params):
    workdir: Text | None = None
    """With none, every workdir that was used."""
    offset: Annotated[int, Field(ge=0)] = 0
    limit: Count | None = None


class BrokenFolder(Failure):
    path: str


class RunList(Model):
    runs: list[RunInfo]
    """Newest first."""
    total: int
    broken: list[BrokenFolder]


class Verification(Model):
    run_id: str | None
    path: str
    ok: bool
    problems: list[str]
    files: int
    quotes: int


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
