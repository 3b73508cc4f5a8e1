"""The tools that follow a completed run."""

import anyio

from minerd.api.tools.context import Context, tool_result
from minerd.api.tools.waiting import follow
from minerd.api.tools.wording import for_tools
from minerd.base import disk
from minerd_protocol import followup, methods
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import comparison_text, run_text
from minerd_protocol._wording.formats import format_cost
from minerd_protocol.errors import InvalidParams
from minerd_protocol.run import RunInfo
from minerd_protocol.tools import ToolResult

_ROWS = 20


async def mark(context: Context, params: followup.MarkTool) -> ToolResult:
    marked = await context.do(methods.RUN_MARK, **params.model_dump(by_alias=False))
    state = comparison_text.mark(as_dict(marked)["mark"]) or "open"
    step = "In some weeks, miner_run_again and miner_compare_run tell whether it helped."
    return tool_result(
        [f"{marked.finding} is {state}: {marked.title}", *marked.warnings],
        step if params.status == "applied" else "",
    )


async def again(context: Context, params: followup.AgainTool) -> ToolResult:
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


async def _confirm(context: Context, run: RunInfo, *, relayed: bool) -> None:
    selected = await context.do(methods.RUN_SELECT, run=run.run_id)
    if refusal := selected.refusal:
        raise InvalidParams(refusal.message, refusal.hint)
    limit = run.options.max_cost
    lines = run_text.coverage(as_dict(selected.coverage)) + run_text.facts(
        [
            ("Goal", run.goal),
            ("Analyst", run_text.analyst(as_dict(run))),
            ("Cost limit", limit is not None and format_cost(limit)),
            ("Delegates", run.options.delegates and "allowed"),
        ]
    )
    # The id is that of what was shown, so an answer approves nothing else.
    shown = disk.digest("\n".join(lines).encode())[:12]
    context.approve(f"again-{shown}", "Repeat the run on this history?", lines, relayed=relayed)
    await context.do(methods.RUN_CONFIRM, run=run.run_id, coverage_id=selected.coverage_id)


async def compare(context: Context, params: followup.CompareTool) -> ToolResult:
    result = await context.do(methods.RUN_COMPARE, run=params.run, at=params.at)
    comparison = as_dict(result)
    lines, listed = [], 0
    for split, rows in comparison_text.listing(comparison, _ROWS):
        lines += comparison_text.split_facts(split)
        lines += (
            f"- {row['id']} {row['title']}: {comparison_text.rate(row, 'before')} before, "
            f"{comparison_text.rate(row, 'after')} after, per 100 cycles; "
            + ", ".join(filter(None, [row["verdict"], comparison_text.interval(row)]))
            for row in rows
        )
        lines.append("")
        listed += len(rows)
    lines += comparison_text.left_out(comparison, len(result.findings) - listed)
    return tool_result(
        [*lines, *map(for_tools, result.notes), *result.warnings],
        "Tell the user the verdicts and what else changed. Claim no cause, and do not read a "
        "change into rates whose verdict is not improved or worse.",
    )
