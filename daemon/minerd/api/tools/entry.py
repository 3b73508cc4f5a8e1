"""The guided entry: start, select, confirm."""

from collections import Counter
from typing import Any

from anyio.to_thread import run_sync

from minerd.api.tools.context import Context, tool_result
from minerd.api.tools.waiting import follow
from minerd.api.tools.wording import for_tools
from minerd.base import disk
from minerd.base.templates import render
from minerd_protocol import methods, tools
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import describe_harnesses, format_cost, no_history, plural
from minerd_protocol.base import NoParams
from minerd_protocol.errors import NoSessions, StaleCoverage
from minerd_protocol.run import RunInfo
from minerd_protocol.selection import Selection
from minerd_protocol.tools import ToolResult

_PROJECTS_OFFERED = 8
_ANALYSTS = {
    "signals": "signals (built-in rules; nothing leaves the machine)",
    "pi": "pi (snippets go to your Pi model; you see the cost first)",
    "command": "command (snippets go to the command in your config.toml)",
    "coordinator": "coordinator (this assistant reads the snippets)",
}


async def analysts(context: Context) -> dict[str, Any]:
    """By their descriptions. A model may choose the user's own command, but name none."""
    offer = await context.do(methods.RUN_ANALYSTS)
    names = [name for name in offer.available if name != "command" or offer.command]
    return {_ANALYSTS[name]: name for name in [*names, "coordinator"]}


def choice_params(
    context: Context, choice: tools.Choice, before: RunInfo | None = None
) -> dict[str, Any]:
    """`before` is a run whose analyst stays unless another is named. The user approves it anew."""
    analyst = (
        choice.analyst
        or (before and before.analyst)
        or context.services.settings.current.analyst
        or "signals"
    )
    given = choice.model_dump(include={"delegates", "model", "max_cost"}, by_alias=False)
    if before and before.analyst == analyst == "pi":
        given["model"] = choice.model or before.options.model
    return {**given, "analyst": analyst, "ask_approval": True}


def choice_facts(params: dict[str, Any]) -> list[str]:
    return run_text.facts(
        [
            ("Analyst", _ANALYSTS[params["analyst"]]),
            ("Model", params["model"]),
            ("Cost limit", params["max_cost"] is not None and format_cost(params["max_cost"])),
            ("Delegates", params["delegates"] and "allowed"),
        ]
    )


async def start(context: Context, params: NoParams) -> ToolResult:
    found = await context.do(methods.PROJECT_LIST)
    if not found.projects:
        raise NoSessions(*no_history([as_dict(source) for source in found.sources]))
    intake = await context.do(methods.RUN_OPEN, request_key=context.request.call_id)
    values = {
        "intake": intake,
        "analysts": await analysts(context),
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


async def select(context: Context, params: tools.Select) -> ToolResult:
    limits = {"workers", "concurrency"}
    selected = await context.do(
        methods.RUN_SELECT,
        run=context.active_id(),
        selection=Selection(**params.model_dump(exclude=limits)),
        workers=params.workers,
        concurrency=params.concurrency,
    )
    lines = run_text.coverage(as_dict(selected.coverage))
    if refusal := selected.refusal:
        advice = f"{for_tools(refusal.hint)} Ask the user, then call miner_select again."
        return tool_result([*lines, "", refusal.message], advice)
    asks = "It asks the user." if context.request.dialogs else "First get the user's approval."
    return tool_result(lines, f"Call miner_confirm with coverageId {selected.coverage_id}. {asks}")


async def confirm(context: Context, params: tools.Confirm) -> ToolResult:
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
    context: Context, run: RunInfo, choice: dict[str, Any], *, relayed: bool
) -> None:
    if run.coverage is None:
        raise StaleCoverage("Nothing is selected yet.", "Call miner_select first.")
    lines = run_text.coverage(as_dict(run.coverage))
    lines += run_text.facts([("Goal", run.goal), ("Folder", run.path)]) + choice_facts(choice)
    # The id is that of what was shown, so an answer approves nothing else.
    shown = disk.digest("\n".join(lines).encode())[:12]
    context.approve(f"coverage-{shown}", "Analyse this history?", lines, relayed=relayed)
