"""Every method, with its parameters and its result. The daemon, the clients, the OpenRPC document
and the reference page are all made from this table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, ParamSpec, TypeVar, cast

from minerd_protocol import (
    daemon,
    findings,
    followup,
    manage,
    research,
    run,
    selection,
    share,
    source,
    stats,
    task,
    tools,
)
from minerd_protocol.base import Model, NoParams, Params

P = ParamSpec("P")
R = TypeVar("R", bound=Model)

METHODS: dict[str, "Method[..., Model]"] = {}


@dataclass(frozen=True)
class Method(Generic[P, R]):
    name: str
    # The params class, typed by its constructor so that a client's keywords are checked.
    make_params: Callable[P, Params]
    result: type[R]
    summary: str
    handshake: bool = True

    def __post_init__(self) -> None:
        METHODS[self.name] = cast("Method[..., Model]", self)

    @property
    def params(self) -> type[Params]:
        return cast(type[Params], self.make_params)


RPC_DISCOVER = Method(
    "rpc.discover", NoParams, daemon.Document, "The OpenRPC document.", handshake=False
)
DAEMON_HELLO = Method(
    "daemon.hello",
    daemon.HelloParams,
    daemon.DaemonInfo,
    "Agree on the protocol version and say where the caller stands.",
    handshake=False,
)
DAEMON_STATUS = Method(
    "daemon.status", NoParams, daemon.Status, "The daemon, its agents and its runs.", False
)
DAEMON_STOP = Method(
    "daemon.stop",
    daemon.StopParams,
    daemon.DaemonInfo,
    "Reap all children and exit.",
    handshake=False,
)
AGENT_ATTACH = Method(
    "agent.attach", daemon.AttachParams, daemon.AgentInfo, "Act as an agent on this connection."
)
AGENT_TOOLS = Method(
    "agent.tools", NoParams, tools.ToolList, "The tools that a host can give its model."
)
AGENT_CALL = Method("agent.call", tools.CallParams, tools.ToolResult, "Run one of those tools.")
SOURCE_LIST = Method(
    "source.list", source.InventoryParams, source.SourceList, "The sources and what they hold."
)
SOURCE_ADD = Method("source.add", source.SourceParams, source.Source, "Also search a folder.")
SOURCE_REMOVE = Method(
    "source.remove", source.SourceParams, source.Source, "Stop searching an added folder."
)
PROJECT_LIST = Method(
    "project.list", source.InventoryParams, source.ProjectList, "The projects that have history."
)
RUN_PREVIEW = Method(
    "run.preview", selection.PreviewParams, selection.Coverage, "A selection's totals, with no run."
)
RUN_ANALYSTS = Method("run.analysts", NoParams, run.AnalystOffer, "The analysts to choose from.")
RUN_OPEN = Method("run.open", run.Keyed, run.Intake, "Begin a run's intake.")
RUN_SELECT = Method(
    "run.select",
    run.SelectParams,
    run.Selected,
    "Set the selection, withdrawing any confirmation. Earlier exclusions stay.",
)
RUN_CONFIRM = Method(
    "run.confirm", run.ConfirmParams, run.RunInfo, "Pin the shown selection in a new run folder."
)
RUN_PREPARE = Method(
    "run.prepare",
    run.RunParams,
    run.RunInfo,
    "Start the cut and, unless a coordinator drives the run, all that follows. Returns at once.",
)
RUN_APPROVE = Method(
    "run.approve", run.RunParams, run.RunInfo, "Let a run that awaits approval call its model."
)
RUN_WATCH = Method(
    "run.watch", run.WatchParams, run.RunInfo, "Wait for a run, with progress notifications."
)
RUN_CANCEL = Method(
    "run.cancel",
    manage.CancelParams,
    run.RunInfo,
    "Stop a run. Returns once its children are reaped.",
)
RUN_LIST = Method("run.list", run.ListParams, run.RunList, "A page of runs.")
RUN_SHOW = Method("run.show", run.RunParams, run.RunInfo, "One run.")
RUN_FINDINGS = Method(
    "run.findings", findings.FindingsParams, findings.FindingPage, "A completed run's findings."
)
RUN_VERIFY = Method(
    "run.verify", run.RunParams, run.Verification, "Recheck a run from its folder alone."
)
RUN_RESUME = Method(
    "run.resume",
    manage.ResumeParams,
    run.RunInfo,
    "Do what is missing. A run without a cut returns to intake.",
)
RUN_REUSE = Method(
    "run.reuse", manage.ReuseParams, run.RunInfo, "Start a new run on another's cut."
)
RUN_DELETE = Method("run.delete", manage.DeleteParams, manage.Deleted, "Delete a run's folder.")
RUN_REPAIR = Method(
    "run.repair",
    manage.RepairParams,
    manage.Repair,
    "Move or delete a folder with no usable run.json.",
)
RUN_TASKS = Method("run.tasks", manage.TasksParams, manage.TaskPage, "A page of a run's tasks.")
RUN_TEXT = Method(
    "run.text", manage.TextParams, manage.TextPage, "A page of the summary or of a task's output."
)
TASK_NEXT = Method(
    "task.next", task.NextParams, task.Assignment, "Open an attempt at the next task."
)
TASK_READ = Method(
    "task.read", task.ReadParams, task.InputPage, "A page of an attempt's instructions and input."
)
TASK_REPORT = Method(
    "task.report", task.ReportParams, task.Receipt, "Have an attempt's output checked and accepted."
)
TASK_FAIL = Method(
    "task.fail", task.FailParams, run.RunInfo, "Give up an attempt, which blocks the run."
)
RUN_FINISH = Method(
    "run.finish", task.FinishParams, run.RunInfo, "Write the summary of a coordinator's run."
)
RUN_REPORT = Method(
    "run.report", run.RunParams, followup.ReportFile, "Where a completed run's report.html is."
)
RUN_CONTEXT = Method(
    "run.context",
    followup.ContextParams,
    followup.FindingContext,
    "A finding, with the exchange around its quotes.",
)
RUN_MARK = Method(
    "run.mark", followup.MarkParams, followup.Marked, "Record what the user did about a finding."
)
RUN_AGAIN = Method(
    "run.again", followup.AgainParams, run.RunInfo, "Repeat a run, its timeframe extended to now."
)
RUN_COMPARE = Method(
    "run.compare",
    followup.CompareParams,
    followup.Comparison,
    "Each finding's rate before and after a change.",
)
SHARE_LOAD = Method("share.load", share.LoadParams, share.Shared, "Fetch or open a shared session.")
SHARE_READ = Method("share.read", share.PartParams, share.Part, "A page of a loaded session.")
SHARE_SUMMARIZE = Method(
    "share.summarize",
    share.SummarizeParams,
    share.HumanSummary,
    "What the human did in a shared session.",
)
SHARE_IMPORT = Method(
    "share.import",
    share.ImportParams,
    share.Imported,
    "Add a shared session to minerd's own source.",
)
RESEARCH_ASK = Method(
    "research.ask",
    research.AskParams,
    research.Answer,
    "Have an isolated Pi child research a question.",
)
RESEARCH_CANCEL = Method(
    "research.cancel",
    research.CancelResearchParams,
    research.Cancelled,
    "End a research child and all that it started.",
)
STATS_QUERY = Method(
    "stats.query", stats.QueryParams, stats.Stats, "Usage statistics, current with the history."
)
STATS_PRIVACY = Method(
    "stats.privacy",
    stats.PrivacyParams,
    stats.Privacy,
    "What the statistics store holds, and where.",
)
STATS_CLEAR = Method(
    "stats.clear",
    stats.ClearParams,
    stats.Cleared,
    "Delete the statistics, for good unless rebuilt.",
)
STATS_REBUILD = Method(
    "stats.rebuild",
    stats.RebuildParams,
    stats.Rebuilt,
    "Read all history again, cleared history too.",
)
STATS_INGEST = Method(
    "stats.ingest",
    stats.IngestParams,
    stats.Ingested,
    "Take a live report of what a Pi session's file cannot show.",
)
