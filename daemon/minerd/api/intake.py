"""From a selection's preview to a confirmed run, and the guided entry's tools."""

from collections import Counter
from typing import Any

from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst
from minerd.analysts.choice import offer
from minerd.analysts.table import ANALYSTS, DEFAULT_ANALYST, analyst_named
from minerd.api.remedies import advice_for
from minerd.api.routes import handles, handles_run
from minerd.api.tool_context import ToolContext, tool, tool_result
from minerd.api.watch import follow
from minerd.base import disk
from minerd.base.templates import render
from minerd.operations import intake, pipeline
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd.runs.run import Run
from minerd_protocol import methods, tools
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import describe_harnesses, format_cost, no_history, plural
from minerd_protocol.base import NoParams
from minerd_protocol.errors import NoSessions, StaleCoverage
from minerd_protocol.run import (
    AnalystChoice,
    AnalystOffer,
    ConfirmParams,
    Intake,
    Keyed,
    ModelInfo,
    ModelParams,
    RunInfo,
    RunParams,
    Selected,
    SelectParams,
)
from minerd_protocol.selection import Coverage, PreviewParams, Selection
from minerd_protocol.tools import ToolResult

_PROJECTS_OFFERED = 8


@handles(methods.RUN_PREVIEW)
async def preview(services: Services, call: Call, params: PreviewParams) -> Coverage:
    return (await services.history.cover(call.caller, params, call.cataloguing)).coverage


@handles(methods.RUN_ANALYSTS)
async def list_analysts(services: Services, call: Call, params: NoParams) -> AnalystOffer:
    return await run_sync(offer, call.caller, services.settings.current)


@handles(methods.RUN_MODEL)
async def find_model(services: Services, call: Call, params: ModelParams) -> ModelInfo:
    llm = (await services.choose_analyst(AnalystChoice(analyst=params.analyst), call.caller)).llm
    assert llm is not None
    return ModelInfo(model=llm.model, terms=llm.terms)


@handles(methods.RUN_OPEN)
async def open_run(services: Services, call: Call, params: Keyed) -> Intake:
    await services.ownership.release_orphans()
    return await intake.open_intake(services, call.caller, params.request_key)


@handles_run(methods.RUN_SELECT)
async def select(services: Services, run: Run, call: Call, params: SelectParams) -> Selected:
    return await intake.select(services, run, call.caller, params, call.cataloguing)


@handles_run(methods.RUN_CONFIRM)
async def confirm(services: Services, run: Run, call: Call, params: ConfirmParams) -> RunInfo:
    return await intake.confirm(services, run, call.caller, params)


@handles_run(methods.RUN_PREPARE)
async def prepare(services: Services, run: Run, call: Call, params: RunParams) -> RunInfo:
    await pipeline.prepare(services, run, call.caller)
    return run.info()


async def analysts(context: ToolContext) -> dict[str, Any]:
    """By their descriptions. A model may choose the user's own command, but name none."""
    offered = await context.do(methods.RUN_ANALYSTS)
    return {
        _described(each): each.name
        for each in ANALYSTS
        if each.external
        or (each.name in offered.available and (offered.command or "command" not in each.takes))
    }


def _described(analyst: type[Analyst]) -> str:
    return f"{analyst.name} ({analyst.description})"


def choice_params(
    context: ToolContext, choice: tools.Choice, before: RunInfo | None = None
) -> dict[str, Any]:
    """`before` is a run whose analyst stays unless another is named. The user approves it anew."""
    analyst = (
        choice.analyst
        or (before and before.analyst)
        or context.services.settings.current.analyst
        or DEFAULT_ANALYST
    )
    given = choice.model_dump(include={"delegates", "model", "max_cost"}, by_alias=False)
    if before and before.analyst == analyst and "model" in analyst_named(analyst).takes:
        given["model"] = choice.model or before.options.model
    return {**given, "analyst": analyst, "ask_approval": True}


def choice_facts(params: dict[str, Any]) -> list[str]:
    return run_text.facts(
        [
            ("Analyst", _described(analyst_named(params["analyst"]))),
            ("Model", params["model"]),
            ("Cost limit", params["max_cost"] is not None and format_cost(params["max_cost"])),
            ("Delegates", params["delegates"] and "allowed"),
        ]
    )


@tool("miner_start", command="mine")
async def miner_start(context: ToolContext, params: NoParams) -> ToolResult:
    found = await context.do(methods.PROJECT_LIST)
    if not found.projects:
        raise NoSessions(*no_history([as_dict(source) for source in found.sources]))
    intake = await context.do(methods.RUN_OPEN, request_key=context.request.call_id)
    values = {
        "intake": intake,
        "analysts": await analysts(context),
        "analyst": context.services.settings.current.analyst or DEFAULT_ANALYST,
        "settings": context.services.settings.current,
        "cwd": context.call.caller.cwd,
        "projects": sorted(found.projects, key=lambda project: -project.bytes)[:_PROJECTS_OFFERED],
    }
    guide = await run_sync(lambda: render("api/templates/entry.md.j2", **values))
    sessions = sum(
        (Counter(project.sessions_by_harness) for project in found.projects), Counter[str]()
    )
    history = f"History: {plural(sessions.total(), 'session')} ({describe_harnesses(sessions)})."
    lines = [f"Run {intake.run_id} is open.", history, *intake.warnings]
    return tool_result(lines, guide.strip(), assistant=True)


@tool("miner_select")
async def miner_select(context: ToolContext, params: tools.Select) -> ToolResult:
    limits = {"workers", "concurrency"}
    selected = await context.do(
        methods.RUN_SELECT,
        run=context.active_id(),
        selection=Selection(**params.model_dump(exclude=limits)),
        workers=params.workers,
        concurrency=params.concurrency,
    )
    lines = run_text.coverage(as_dict(selected.coverage))
    if selected.coverage.may_belong:
        lines.append("Ask the user. To add them, call miner_select with those projects too.")
    if refusal := selected.refusal:
        advice = f"{advice_for(refusal)} Ask the user, then call miner_select again."
        return tool_result([*lines, "", refusal.message], advice)
    asks = "It asks the user." if context.request.dialogs else "First get the user's approval."
    return tool_result(lines, f"Call miner_confirm with coverageId {selected.coverage_id}. {asks}")


@tool("miner_confirm")
async def miner_confirm(context: ToolContext, params: tools.Confirm) -> ToolResult:
    # After a question about the cost, the run is past its confirmation.
    run = await context.do(methods.RUN_SHOW, run=context.active_id())
    if run.state in ("intake", "confirmed"):
        reopened = run if run.path else None
        choice = choice_params(context, params, reopened)
        if reopened and reopened.analyst == choice["analyst"]:  # Its limits came with the resume.
            choice["delegates"] |= run.options.delegates
            choice["max_cost"] = (
                run.options.max_cost if params.max_cost is None else params.max_cost
            )
        workdir = params.workdir or context.services.registry.default_workdir(context.call.caller)
        run.path = run.path or f"{workdir}/{params.name or run.name}_{run.run_id}"
        run.goal = params.goal or run.goal
        approve_coverage(context, run, choice, relayed=params.confirmed)
        confirmed = await context.do(
            methods.RUN_CONFIRM,
            run=run.run_id,
            **params.model_dump(exclude=set(tools.Choice.model_fields), by_alias=False),
            **choice,
        )
        await context.do(methods.RUN_PREPARE, run=run.run_id)
        run.warnings = confirmed.warnings
    elif not context.request.answers:
        run.warnings = ["The run had started already, so these arguments were not applied."]
    result = await follow(context, run.run_id)
    result.text = "\n".join([*run.warnings, result.text])
    return result


def approve_coverage(
    context: ToolContext, run: RunInfo, choice: dict[str, Any], *, relayed: bool
) -> None:
    if run.coverage is None:
        raise StaleCoverage("Nothing is selected yet.", "Call miner_select first.")
    lines = run_text.coverage(as_dict(run.coverage))
    lines += run_text.facts([("Goal", run.goal), ("Folder", run.path)]) + choice_facts(choice)
    # The id is that of what was shown, so an answer approves nothing else.
    shown = disk.digest("\n".join(lines).encode())[:12]
    context.approve(f"coverage-{shown}", "Analyse this history?", lines, relayed=relayed)
