"""What follows a completed run: its report, marks, repeats and comparisons."""

from functools import partial

import anyio

from minerd.api.remedies import for_tools
from minerd.api.routes import handles, handles_run
from minerd.api.tool_context import ToolContext, tool, tool_result
from minerd.api.watch import follow
from minerd.base import disk
from minerd.followup.notes import ENDS_BEFORE_SPLIT
from minerd.operations import result_jobs, results
from minerd.operations.again import again
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd.runs.run import Run
from minerd_protocol import followup, methods
from minerd_protocol._dicts import as_dict
from minerd_protocol._remedies import from_parts
from minerd_protocol._wording import approval_text, comparison_text, run_text
from minerd_protocol._wording.formats import format_cost
from minerd_protocol.errors import InvalidParams
from minerd_protocol.run import (
    RunInfo,
    RunParams,
)
from minerd_protocol.tools import ToolResult

_ROWS = 20


@handles_run(methods.RUN_REPORT)
async def report(
    services: Services, run: Run, call: Call, params: RunParams
) -> followup.ReportFile:
    return await results.report(services, run, call.caller)


@handles_run(methods.RUN_CONTEXT)
async def finding_context(
    services: Services, run: Run, call: Call, params: followup.ContextParams
) -> followup.FindingContext:
    return await results.context(services, run, call.caller, params)


@handles_run(methods.RUN_MARK)
async def mark(
    services: Services, run: Run, call: Call, params: followup.MarkParams
) -> followup.Marked:
    return await results.with_completed(
        services, run, call.caller, partial(result_jobs.mark, params)
    )


@handles(methods.RUN_AGAIN)
async def run_again(services: Services, call: Call, params: followup.AgainParams) -> RunInfo:
    return await again(services, call.caller, params, call.cataloguing)


@handles_run(methods.RUN_COMPARE)
async def compare(
    services: Services, run: Run, call: Call, params: followup.CompareParams
) -> followup.Comparison:
    return await results.with_completed(
        services, run, call.caller, partial(result_jobs.compare, params)
    )


@tool("miner_mark_finding", command="mark")
async def miner_mark_finding(context: ToolContext, params: followup.MarkTool) -> ToolResult:
    marked = await context.do(methods.RUN_MARK, **params.model_dump(by_alias=False))
    state = comparison_text.mark(as_dict(marked)["mark"]) or "open"
    step = "In some weeks, miner_run_again and miner_compare_run tell whether it helped."
    return tool_result(
        [f"{marked.finding} is {state}: {marked.title}", *marked.warnings],
        step if params.status == "applied" else "",
    )


@tool("miner_run_again", command="again")
async def miner_run_again(context: ToolContext, params: followup.AgainTool) -> ToolResult:
    run = context.active
    # After a question about the cost, the run is under way already.
    if not (run and run.again_of and context.request.answers):
        run = await context.do(
            methods.RUN_AGAIN,
            **params.model_dump(exclude={"confirmed"}, by_alias=False),
            request_key=context.request.call_id,
            ask_confirmation=True,
            ask_approval=True,
        )
    if run.state == "intake":
        try:
            await _confirm(context, run, relayed=params.confirmed)
        except BaseException:  # A question too: the tool starts over once it has the answer.
            with anyio.CancelScope(shield=True):
                await context.do(methods.RUN_CANCEL, run=run.run_id)
            raise
        await context.do(methods.RUN_PREPARE, run=run.run_id)
    return await follow(context, run.run_id)


async def _confirm(context: ToolContext, run: RunInfo, *, relayed: bool) -> None:
    selected = await context.do(methods.RUN_SELECT, run=run.run_id)
    if refusal := selected.refusal:
        raise InvalidParams(refusal.message, from_parts(refusal.remedy, refusal.hint))
    limit = run.options.max_cost
    lines = run_text.coverage(as_dict(selected.coverage), repeats=True) + run_text.facts(
        [
            ("Goal", run.goal),
            ("Analyst", run_text.analyst(as_dict(run))),
            ("Cost limit", limit is not None and format_cost(limit)),
            ("Delegates", run.options.delegates and "allowed"),
        ]
    )
    brief = approval_text.of_run(as_dict(run.model_copy(update={"coverage": selected.coverage})))
    # The id is that of what was shown, so an answer approves nothing else.
    shown = disk.digest("\n".join(lines).encode())[:12]
    context.approve(
        f"again-{shown}", "Repeat the run on this history?", lines, relayed=relayed, brief=brief
    )
    await context.do(methods.RUN_CONFIRM, run=run.run_id, coverage_id=selected.coverage_id)


@tool("miner_compare_run")
async def miner_compare_run(context: ToolContext, params: followup.CompareTool) -> ToolResult:
    result = await context.do(methods.RUN_COMPARE, run=params.run, at=params.at)
    comparison = as_dict(result)
    lines = [comparison_text.headline(comparison), comparison_text.LEGEND, ""]
    listed = 0
    for split, rows in comparison_text.listing(comparison, _ROWS):
        heading, *facts = comparison_text.split_facts(split, comparison["projectNames"])
        lines.append(heading)
        for row in rows:
            lines.append(
                f"{row['number']}. {row['title']}" if row["number"] else f"- {row['title']}"
            )
            lines += (f"   {line}" for line in comparison_text.told(row, comparison))
        lines += [*facts, ""]
        listed += len(rows)
    lines += comparison_text.left_out(comparison, len(result.findings) - listed)
    return tool_result(
        [*lines, *map(_note, result.notes), *result.warnings],
        "Tell the user the counts, the verdicts and what else changed. Claim no cause, and do not "
        "read a change into rates whose verdict is not improved or worse.",
    )


def _note(note: str) -> str:
    return for_tools(ENDS_BEFORE_SPLIT.parts) if note == ENDS_BEFORE_SPLIT else note
