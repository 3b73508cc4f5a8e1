"""The guided entry's tools: the goal, the selection, and one confirmation of the plan."""

from collections import Counter
from contextlib import suppress
from typing import Any

from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst
from minerd.analysts.choice import describe, ready
from minerd.analysts.table import ANALYSTS, DEFAULT_ANALYST, analyst_named
from minerd.api.remedies import advice_for
from minerd.api.tool_context import Declined, ToolContext, tool, tool_result
from minerd.api.watch import follow
from minerd.base import disk
from minerd.base.templates import render
from minerd_protocol import methods, tools
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import approval_text, plan_text, run_text
from minerd_protocol._wording.formats import describe_harnesses, format_cost, no_history, plural
from minerd_protocol._wording.goals import STANDING_GOAL
from minerd_protocol.base import NoParams
from minerd_protocol.errors import ConfirmationNeeded, NoSessions, StaleCoverage
from minerd_protocol.run import (
    Plan,
    RunInfo,
)
from minerd_protocol.selection import Selection
from minerd_protocol.tools import ToolResult

_PROJECTS_OFFERED = 8
_PLAN_QUESTION = "Go ahead with this plan?"
_CHANGE_STEP = (
    "Ask the other questions from miner_start one at a time, and call miner_select and "
    "miner_confirm again with the answers."
)


class _ChangeWanted(Exception):
    pass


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


def choice_brief(run: RunInfo, params: dict[str, Any]) -> list[str]:
    covered = as_dict(run)["coverage"]
    return approval_text.brief(covered, params["analyst"], params["model"], params["max_cost"])


@tool("miner_start", command="mine")
async def miner_start(context: ToolContext, params: NoParams) -> ToolResult:
    found = await context.do(methods.PROJECT_LIST)
    if not found.projects:
        raise NoSessions(*no_history([as_dict(source) for source in found.sources]))
    intake = await context.do(methods.RUN_OPEN, request_key=context.request.call_id)
    sessions = sum(
        (Counter(project.sessions_by_harness) for project in found.projects), Counter[str]()
    )
    caller, settings = context.call.caller, context.services.settings.current
    best, *_ = await run_sync(ready, caller, settings, sessions)
    usual = intake.suggestions.workdir == str(context.services.registry.default_workdir(caller))
    values = {
        "intake": intake,
        "goal": STANDING_GOAL,
        "analysts": await analysts(context),
        # With dialogs the plan chooses, and passes over a program that cannot work.
        "analyst": None if context.request.dialogs else settings.analyst or best.name,
        "workdir": None if usual else intake.suggestions.workdir,
        "history_here": (await context.do(methods.RUN_PREVIEW)).sessions,
        "settings": settings,
        "cwd": caller.cwd,
        "projects": sorted(found.projects, key=lambda project: -project.bytes)[:_PROJECTS_OFFERED],
    }
    guide = await run_sync(lambda: render("api/templates/entry.md.j2", **values))
    history = f"History: {plural(sessions.total(), 'session')} ({describe_harnesses(sessions)})."
    lines = [f"Run {intake.run_id} is open.", history, *intake.warnings]
    return tool_result(lines, guide.strip(), assistant=True)


@tool("miner_select")
async def miner_select(context: ToolContext, params: tools.Select) -> ToolResult:
    filters = params.model_dump(exclude={"workers", "concurrency", "exclude"})
    selected = await context.do(
        methods.RUN_SELECT,
        run=context.active_id(),
        selection=Selection(**filters, exclude_sessions=params.exclude),
        workers=params.workers,
        concurrency=params.concurrency,
    )
    lines = run_text.coverage(as_dict(selected.coverage))
    if selected.coverage.may_belong:
        lines.append("Ask the user. To add them, call miner_select with those projects too.")
    if refusal := selected.refusal:
        advice = f"{advice_for(refusal)} Ask the user, then call miner_select again."
        return tool_result([*lines, "", refusal.message], advice)
    asks = "It asks the user." if context.request.dialogs else "It gives a plan to show the user."
    return tool_result(lines, f"Call miner_confirm with coverageId {selected.coverage_id}. {asks}")


@tool("miner_confirm")
async def miner_confirm(context: ToolContext, params: tools.Confirm) -> ToolResult:
    # After a question about the cost, the run is past its confirmation.
    run = await context.do(methods.RUN_SHOW, run=context.active_id())
    if run.state in ("intake", "confirmed"):
        confirm = _confirm_coverage if run.path or run.again_of else _confirm_plan
        try:
            run.warnings = (await confirm(context, run, params)).warnings
        except _ChangeWanted:
            return tool_result(["The user wants to change the plan."], _CHANGE_STEP)
        await context.do(methods.RUN_PREPARE, run=run.run_id)
    elif not context.request.answers:
        run.warnings = ["The run had started already, so these arguments were not applied."]
    result = await follow(context, run.run_id)
    result.text = "\n".join([*run.warnings, result.text])
    return result


async def _confirm_plan(context: ToolContext, run: RunInfo, params: tools.Confirm) -> RunInfo:
    wanted = params.model_dump(exclude={"confirmed"}, by_alias=False)
    if not context.request.dialogs:  # Nobody may have seen the plan, so it proposes no model.
        wanted |= choice_params(context, params)
    plan = await context.do(methods.RUN_PLAN, run=run.run_id, **wanted)
    if context.request.dialogs:
        plan = await _approved_plan(context, run, plan, wanted)
    return await context.do(
        methods.RUN_CONFIRM,
        run=run.run_id,
        coverage_id=params.coverage_id,
        plan_id=plan.plan_id,
        ask_approval=not context.request.dialogs and not _relay(context, plan, params.confirmed),
    )


async def _approved_plan(
    context: ToolContext, run: RunInfo, plan: Plan, wanted: dict[str, Any]
) -> Plan:
    """The user who neither takes the plan nor wants to change it is left with no run."""
    try:
        if plan.sizes:
            details = {plan_text.size(as_dict(each)): each.detail for each in plan.sizes}
            wanted["detail"] = context.pick("detail", plan_text.DETAIL_QUESTION, details)
            plan = await context.do(methods.RUN_PLAN, run=run.run_id, **wanted)
        lines = [*_plan_lines(plan), "", "Say no to change something, or to stop."]
        context.approve(
            f"plan-{plan.plan_id}",
            _PLAN_QUESTION,
            lines,
            relayed=False,
            brief=approval_text.of_plan(as_dict(plan)),
        )
    except Declined:
        with suppress(Declined):
            if context.pick("instead", "What now?", {"Change something": True, "Stop": False}):
                raise _ChangeWanted from None
        await context.do(methods.RUN_CANCEL, run=run.run_id)
        raise Declined("Nothing was sent, and no run is left.") from None
    return plan


def _relay(context: ToolContext, plan: Plan, confirmed: bool) -> bool:
    """Has the model show the plan, unless it says that the user agreed. Returns whether it was
    given this estimate to show: nobody can have approved another."""
    held = context.services.registry.held_for(context.call.caller.agent_id)
    relayed = held.offer.relayed if held and held.offer else []
    if confirmed:
        return plan.size is not None and plan.size.estimate in relayed
    relayed += (each.estimate for each in (plan.size, *plan.sizes) if each and each.estimate)
    lines, ask, also = _plan_lines(plan), "", ""
    if plan.sizes:
        sizes = (f"  {plan_text.size(as_dict(each))}" for each in plan.sizes)
        lines += ["", plan_text.DETAIL_QUESTION, *sizes]
        ask, also = ", and ask which size", " and that detail"
    raise ConfirmationNeeded(
        "\n".join([*lines, "", _PLAN_QUESTION]),
        f"Show this to the user{ask}. If they agree, call again with confirmed: true{also}. If "
        f"they want to change something: {_CHANGE_STEP} If they decline, call miner_abort.",
    )


def _plan_lines(plan: Plan) -> list[str]:
    shown = plan.model_copy()
    others = (each for each in ANALYSTS if each.external and each.name != plan.analyst.name)
    shown.alternatives = [*plan.alternatives, *map(describe, others)]
    return [*plan.warnings, *plan_text.plan(as_dict(shown), ["Change the plan to add them."])]


async def _confirm_coverage(context: ToolContext, run: RunInfo, params: tools.Confirm) -> RunInfo:
    """For a run that has its settings: it was resumed before its cut, or it repeats another."""
    reopened = run if run.path else None
    choice = choice_params(context, params, reopened)
    if reopened and reopened.analyst == choice["analyst"]:  # Its limits came with the resume.
        choice["delegates"] |= run.options.delegates
        choice["max_cost"] = run.options.max_cost if params.max_cost is None else params.max_cost
    run.goal = params.goal or run.goal
    approve_coverage(context, run, choice, relayed=params.confirmed)
    return await context.do(
        methods.RUN_CONFIRM,
        run=run.run_id,
        **params.model_dump(exclude=set(tools.Choice.model_fields), by_alias=False),
        **choice,
    )


def approve_coverage(
    context: ToolContext, run: RunInfo, choice: dict[str, Any], *, relayed: bool
) -> None:
    if run.coverage is None:
        raise StaleCoverage("Nothing is selected yet.", "Call miner_select first.")
    lines = run_text.coverage(as_dict(run.coverage))
    lines += run_text.facts([("Goal", run.goal), ("Folder", run.path)]) + choice_facts(choice)
    # The id is that of what was shown, so an answer approves nothing else.
    shown = disk.digest("\n".join(lines).encode())[:12]
    context.approve(
        f"coverage-{shown}",
        "Analyse this history?",
        lines,
        relayed=relayed,
        brief=choice_brief(run, choice),
    )
