"""The tools that Pi and MCP hosts give their model. The daemon runs them, through `agent.call`.

No tool takes a session's path or id, or a command to run.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from minerd_protocol import followup, research, share
from minerd_protocol.base import Analyst, Count, Detail, Model, NoParams, Params, Text

Run = Annotated[Text | None, Field(description="A run's id or folder. By default the active run.")]
Approved = Annotated[bool, Field(description="The user has explicitly approved this.")]


class Select(Params):
    projects: list[Text] = []
    """Project folders. With none, the current one."""
    all_projects: bool = False
    exclude_projects: list[Text] = []
    since: str | None = None
    """Such as 7d, 2 weeks, 2026-11 or 2026-11-03. With none, all time."""
    until: str | None = None
    harnesses: list[str] = []
    """pi, claude-code or codex. With none, all."""
    include_ongoing: bool = False
    """Also read the sessions that other agents are still writing."""
    skip_unsupported: bool = False
    workers: Count | None = None
    concurrency: Count | None = None


class Choice(Params):
    analyst: Analyst | None = None
    delegates: bool = False
    """For coordinator: the user allows you to hand tasks to subagents."""
    model: Text | None = None
    """For pi: provider/id."""
    max_cost: Annotated[float, Field(ge=0)] | None = None
    """For pi: US dollars."""
    confirmed: Approved = False


class Confirm(Choice):
    coverage_id: str
    goal: Text | None = None
    """In the user's own words."""
    workdir: Text | None = None
    name: Text | None = None
    detail: Detail | None = None


class Wait(Params):
    run: Run = None
    confirmed: Annotated[bool, Field(description="The user has approved the estimate.")] = False


class Abort(Params):
    run: Run = None
    confirmed_run_id: str | None = None
    """Needed with either assertion, and typed by the user."""
    previous_runtime_stopped: bool = False
    workers_finished: bool = False


class Resume(Abort, Choice):
    concurrency: Count | None = None
    accept: list[str] = []
    """Tasks under review whose file the user accepts."""
    set_aside: list[str] = []


class Reuse(Choice):
    run: Text
    goal: Text
    workdir: Text | None = None
    name: Text | None = None
    concurrency: Count | None = None


class Delete(Params):
    run: Run = None
    confirmed: Approved = False
    confirmed_run_id: str | None = None
    """As the user typed it."""


class RepairFolder(Params):
    folder: Text
    action: Literal["move", "delete"] | None = None
    """With none, nothing changes and you get an offer."""
    destination: Text | None = None
    confirmed: Approved = False


class Browse(Params):
    workdir: Text | None = None
    page: Count = 1


class Inspect(Params):
    run: Run = None
    part: str | None = None
    """`summary`, `tasks`, or the id of a task or a finding. With none, an overview."""
    page: Count = 1


class NextTask(Params):
    delegate: str | None = None
    """A name for the subagent that will do the task."""


class Attempt(Params):
    run: Run = None
    task: str
    attempt: Count


class ReadTask(Attempt):
    page: Count = 1


class ReportOutput(Attempt):
    text: str | None = None
    """The output. With none, it is read from the task's output path."""


class FailTask(Attempt):
    reason: str


class Finish(Params):
    coverage_verified: bool
    """Every input was read to its end, with no sampling or compaction."""
    workers_finished: bool
    """No subagent is still at work."""


@dataclass(frozen=True)
class Tool:
    params: type[Params]
    description: str
    always: bool = False  # Offered even while no run is active.
    effect: Literal["reads", "writes", "destroys"] = "writes"


TOOLS = {
    "miner_start": Tool(
        NoParams,
        "Start minerd's guided analysis of the user's past coding-agent sessions. Use it when they "
        "ask to start miner, or what they keep correcting or what keeps failing across sessions.",
        always=True,
    ),
    "miner_status": Tool(
        NoParams,
        "Show the active minerd run, and load the tools that browse, inspect, resume, reuse, "
        "cancel and delete runs.",
        always=True,
        effect="reads",
    ),
    "miner_share": Tool(
        share.ShareTool,
        "Load a shared Pi session. Use it for a pasted pi.dev/session link, or its gist.",
        always=True,
    ),
    "context_get": Tool(
        research.ContextGet,
        "Research a repository, library or technical topic in a separate agent, and get only its "
        "concise answer. It sees nothing of this conversation.",
        always=True,
    ),
    "miner_select": Tool(Select, "Choose the history for the run, and get its coverage."),
    "miner_confirm": Tool(Confirm, "Have the user confirm the coverage, and start the run."),
    "miner_wait": Tool(Wait, "Wait a while for the run, or pass on approval of its estimate."),
    "miner_next_task": Tool(NextTask, "As coordinator, take the next task."),
    "miner_read_task": Tool(ReadTask, "Read a page of a task's instructions and input."),
    "miner_report_output": Tool(ReportOutput, "Have a task's output checked and accepted."),
    "miner_fail_task": Tool(FailTask, "Give up a task that you cannot read in full."),
    "miner_finish": Tool(Finish, "As coordinator, complete the run once all is accepted."),
    "miner_abort": Tool(Abort, "Cancel a run. What was accepted is kept."),
    "miner_browse_workdir": Tool(Browse, "List runs, newest first.", effect="reads"),
    "miner_inspect_run": Tool(Inspect, "Read a run's results or its tasks.", effect="reads"),
    "miner_resume_run": Tool(Resume, "Go on with a stopped run, with an analyst chosen anew."),
    "miner_reuse_cut": Tool(Reuse, "Start a run with a new goal on another run's snippets."),
    "miner_mark_finding": Tool(
        followup.MarkTool, "Record that the user applied or dismissed a finding."
    ),
    "miner_run_again": Tool(followup.AgainTool, "Repeat a run up to now, to see what changed."),
    "miner_compare_run": Tool(
        followup.CompareTool, "Compare each finding's rate before and after a change."
    ),
    "miner_delete_run": Tool(Delete, "Delete a run for good.", effect="destroys"),
    "miner_repair_folder": Tool(
        RepairFolder, "Move aside or delete a folder with no usable run.json.", effect="destroys"
    ),
}


class ToolInfo(Model):
    name: str
    description: str
    input_schema: dict[str, Any]
    always: bool
    annotations: dict[str, bool]


class ToolList(Model):
    tools: list[ToolInfo]


class CallParams(Params):
    tool: str
    arguments: dict[str, Any] = {}
    call_id: Annotated[str, Field(max_length=100)] | None = None
    """The same for a call and its repeats."""
    dialogs: bool = False
    """The host can put a question to the user. Then no approval is taken from the model."""
    answers: dict[str, str | bool | None] = {}
    """By question id. None for a dialog that was dismissed."""


class Question(Model):
    id: str
    kind: Literal["confirm", "input", "select"]
    title: str
    message: str = ""
    options: list[str] = []


class ToolResult(Model):
    text: str = ""
    next_step: str = ""
    """What the model should do now."""
    is_error: bool = False
    question: Question | None = None
    """Ask the user, then repeat the call with the answer added."""
    run_id: str | None = None
    """The agent's active run."""
    path: str | None = None
    needs_assistant: bool = False
    """The run goes no further until the model takes the next step."""


def tool_list() -> ToolList:
    return ToolList(
        tools=[
            ToolInfo(
                name=name,
                description=tool.description,
                input_schema=_schema(tool.params),
                always=tool.always,
                annotations={
                    "readOnlyHint": tool.effect == "reads",
                    "destructiveHint": tool.effect == "destroys",
                },
            )
            for name, tool in TOOLS.items()
        ]
    )


def _schema(params: type[Params]) -> dict[str, Any]:
    """Without nullable unions, which some providers refuse, and all that only costs tokens."""

    def plain(field: dict[str, Any]) -> dict[str, Any]:
        merged = {**field.get("anyOf", [{}])[0], **field}
        kept = {k: v for k, v in merged.items() if k in ("type", "enum", "minimum", "description")}
        return {**kept, "items": plain(merged["items"])} if "items" in merged else kept

    schema = params.model_json_schema()
    properties = {name: plain(field) for name, field in schema["properties"].items()}
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}
