"""Cancelling, resuming, reusing and deleting runs."""

from collections.abc import Awaitable, Callable
from typing import Any

from minerd.api import choosing
from minerd.api.entry import analysts, approve_coverage, choice_brief, choice_facts, choice_params
from minerd.api.routes import handles, handles_run
from minerd.api.tool_context import Declined, ToolContext, tool, tool_result
from minerd.api.watch import follow, run_status
from minerd.operations.cancel import cancel
from minerd.operations.delete import delete
from minerd.operations.resume import resume
from minerd.operations.reuse import reuse
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd.runs import states
from minerd.runs.run import Run
from minerd_protocol import methods, tools
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import run_text
from minerd_protocol.errors import (
    AssertionNeeded,
    ConfirmationNeeded,
    InvalidParams,
    ReviewNeeded,
    RunDamaged,
)
from minerd_protocol.manage import (
    CancelParams,
    Deleted,
    DeleteParams,
    ResumeParams,
    ReuseParams,
)
from minerd_protocol.run import (
    RunInfo,
)
from minerd_protocol.tools import ToolResult

_VOUCHING = {"confirmed_run_id", "previous_runtime_stopped", "workers_finished"}
_ASSERTIONS = {
    "previousRuntimeStopped": ("previous_runtime_stopped", "Has the earlier runtime stopped?"),
    "workersFinished": ("workers_finished", "Have all of its delegates stopped?"),
}


@handles_run(methods.RUN_CANCEL)
async def cancel_run(services: Services, run: Run, call: Call, params: CancelParams) -> RunInfo:
    return (await cancel(services, run, call.caller, params)).info()


@handles_run(methods.RUN_RESUME)
async def resume_run(services: Services, run: Run, call: Call, params: ResumeParams) -> RunInfo:
    return (await resume(services, run, call.caller, params)).info()


@handles(methods.RUN_REUSE)
async def reuse_cut(services: Services, call: Call, params: ReuseParams) -> RunInfo:
    return await reuse(services, call.caller, params)


@handles_run(methods.RUN_DELETE)
async def delete_run(services: Services, run: Run, call: Call, params: DeleteParams) -> Deleted:
    return await delete(services, run, call.caller, params)


async def _asserting(
    context: ToolContext,
    run: RunInfo,
    params: tools.Abort,
    act: Callable[[dict[str, Any]], Awaitable[RunInfo]],
) -> RunInfo:
    """With dialogs, the user types the id and makes each assertion, and the model makes none."""
    vouched = (
        {} if context.request.dialogs else params.model_dump(include=_VOUCHING, by_alias=False)
    )
    if context.owns(run) and not run.options.delegates:
        # The caller is the only one who ever worked on an attempt.
        vouched = {**vouched, "workers_finished": True}
        if not vouched.get("previous_runtime_stopped"):
            vouched["confirmed_run_id"] = run.run_id
    while True:
        try:
            return await act(vouched)
        except AssertionNeeded as needed:
            name, question = _ASSERTIONS[needed.details["assertion"]]
            if not context.request.dialogs:
                flag = needed.details["assertion"]
                needed.hint = f"Ask the user: {question} If so, pass {flag} and confirmedRunId."
                raise
            typed = context.typed("id", f"{needed.message} Type the run's id to vouch for it")
            if typed != run.run_id:
                raise InvalidParams("That is not the run's id.", "Nothing was asserted.") from None
            context.approve(name, question, [needed.message], relayed=False)
            vouched = {**vouched, name: True, "confirmed_run_id": typed}


@tool("miner_abort", command="cancel")
async def miner_abort(context: ToolContext, params: tools.Abort) -> ToolResult:
    named = params.run or (context.active.run_id if context.active else None)
    run = await choosing.chosen_run(
        context, named, "Cancel which run?", lambda run: run.state not in states.CLOSED
    )
    if isinstance(run, ToolResult):
        return run
    reference = run.path or run.run_id

    async def cancel(vouched: dict[str, Any]) -> RunInfo:
        ended = await context.do(methods.RUN_CANCEL, run=reference, **vouched)
        if ended.state == "cancelling":
            still_open = run_text.open_attempts(as_dict(ended))
            message = f"Run {ended.run_id} is cancelling, with {still_open} still open."
            raise AssertionNeeded(message, assertion="workersFinished")
        return ended

    ended = await _asserting(context, run, params, cancel)
    return tool_result([f"Run {ended.run_id} is {ended.state}."], "Do no more work on it.")


@tool("miner_resume_run", command="resume")
async def miner_resume_run(context: ToolContext, params: tools.Resume) -> ToolResult:
    run = await choosing.chosen_run(
        context,
        params.run,
        "Resume which run?",
        lambda run: run.state in states.AT_REST - {"completed"},
    )
    if isinstance(run, ToolResult):
        return run
    if run.state == "completed":
        return await run_status(context, run)
    if params.analyst is None and context.request.dialogs:
        params.analyst = context.pick("analyst", "Who should do the rest?", await analysts(context))
    choice, reference = choice_params(context, params, run), run.path or run.run_id
    if run.cut and not any(id.startswith("coverage") for id in context.request.answers):
        lines = [choosing.run_line(run), *choice_facts(choice)]
        context.approve(
            "resume",
            "Resume this run?",
            lines,
            relayed=params.confirmed,
            brief=choice_brief(run, choice),
        )
    decided: dict[str, Any] = {"accept": params.accept, "set_aside": params.set_aside}
    if context.request.dialogs:
        decided = {"accept": [], "set_aside": []}

    async def take_over(vouched: dict[str, Any]) -> RunInfo:
        request: dict[str, Any] = {
            "request_key": context.request.call_id,
            "concurrency": params.concurrency,
        }
        try:
            return await context.do(
                methods.RUN_RESUME, run=reference, **request | choice | vouched | decided
            )
        except ReviewNeeded as needed:
            if not context.request.dialogs:
                needed.hint = "Have the user read each, then pass it in accept or setAside."
                raise
            for doubt in needed.details["review"]:
                title = f"{doubt['path']} {doubt['reason']}."
                ways = {"Check it and accept it": "accept", "Set it aside and redo it": "set_aside"}
                decided[context.pick(f"review-{doubt['taskId']}", title, ways)].append(
                    doubt["taskId"]
                )
            return await take_over(vouched)

    resumed = await _asserting(context, run, params, take_over)
    if resumed.state == "intake":
        return await _cover_again(context, resumed, choice)
    return await follow(context, reference)


async def _cover_again(context: ToolContext, run: RunInfo, choice: dict[str, Any]) -> ToolResult:
    """The run has no cut, so its sources are read again, which needs a fresh confirmation."""
    selected = await context.do(methods.RUN_SELECT, run=run.run_id)
    run.coverage = selected.coverage
    if not context.request.dialogs:
        step = "Get the user's approval, then call miner_confirm with coverageId "
        step += selected.coverage_id
        return tool_result(run_text.coverage(as_dict(selected.coverage)), step)
    try:
        approve_coverage(context, run, choice, relayed=False)
    except Declined:
        await context.do(methods.RUN_CANCEL, run=run.run_id)
        raise Declined(f"Run {run.run_id} is cancelled, and can be resumed.") from None
    await context.do(methods.RUN_CONFIRM, run=run.run_id, coverage_id=selected.coverage_id)
    await context.do(methods.RUN_PREPARE, run=run.run_id)
    return await follow(context, run.run_id)


@tool("miner_reuse_cut")
async def miner_reuse_cut(context: ToolContext, params: tools.Reuse) -> ToolResult:
    source = await context.do(methods.RUN_SHOW, run=params.run)
    choice = choice_params(context, params)
    lines = [*run_text.facts([("Reuses", choosing.run_line(source)), ("Goal", params.goal)])]
    context.approve(
        "reuse",
        "Start this run?",
        lines + choice_facts(choice),
        relayed=params.confirmed,
        brief=choice_brief(source, choice),
    )
    request = params.model_dump(exclude=set(tools.Choice.model_fields), by_alias=False)
    run = await context.do(
        methods.RUN_REUSE, request_key=context.request.call_id, **request | choice
    )
    return await follow(context, run.run_id)


@tool("miner_delete_run", command="delete")
async def miner_delete_run(context: ToolContext, params: tools.Delete) -> ToolResult:
    run = await choosing.chosen_run(
        context, params.run, "Delete which run?", lambda run: run.state in states.AT_REST
    )
    if isinstance(run, ToolResult):
        return run
    confirmed, typed = params.confirmed, params.confirmed_run_id
    if context.request.dialogs:
        confirmed, typed = (
            True,
            context.typed("id", f"Type {run.run_id} to delete {run.path} for good"),
        )
    if not confirmed or typed != run.run_id:
        hint = "Nothing was deleted. It takes the run's whole id, typed by hand."
        raise ConfirmationNeeded(f"The deletion of run {run.run_id} is not confirmed.", hint)
    try:
        deleted = await context.do(
            methods.RUN_DELETE, run=run.path or run.run_id, confirmed=True, confirmed_run_id=typed
        )
    except RunDamaged as obstacle:
        if "path" not in obstacle.details:
            raise
        repaired = await choosing.miner_repair_folder(
            context, tools.RepairFolder(folder=obstacle.details["path"])
        )
        repaired.text = f"{repaired.text} The run itself is still there; delete it again."
        return repaired
    return tool_result([f"Deleted {deleted.path}."])
