"""A coordinator's tools."""

from typing import Any

from minerd.api.tools.context import Context, tool_result
from minerd.api.tools.waiting import standing
from minerd_protocol import methods, tools
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import plural
from minerd_protocol.tools import ToolResult


async def next_task(context: Context, params: tools.NextTask) -> ToolResult:
    run, key = context.active_id(), context.request.call_id
    task = await context.do(methods.TASK_NEXT, run=run, delegate=params.delegate, request_key=key)
    if task.can_finish:
        return tool_result(["Every task is accepted."], "Call miner_finish.")
    if task.task_id is None:
        return tool_result(["No task is ready."], task.next_step)
    lines = run_text.facts(
        [
            ("Task", f"{task.task_id} ({task.kind}), attempt {task.attempt}"),
            ("Pages", task.pages),
            ("Files", ", ".join([task.instructions_path or "", *task.input_paths])),
            ("Output path", task.output_path),
        ]
    )
    if params.delegate:
        step = "Have the subagent read both files to their ends and write the output path. Then"
    else:
        step = "Read every page with miner_read_task (miner_fail_task if they will not fit). Then"
    return tool_result(lines, f"{step} call miner_report_output.")


async def read(context: Context, params: tools.ReadTask) -> ToolResult:
    page = await context.do(methods.TASK_READ, **_with_run(context, params))
    step = f"Read page {page.page + 1} of {page.pages}."
    if page.page == page.pages:
        step = "Do the task, and pass the output to miner_report_output as text."
        step = step if page.delivered else "Read the pages that you skipped."
    return tool_result([page.text], step)


async def report(context: Context, params: tools.ReportOutput) -> ToolResult:
    receipt = await context.do(methods.TASK_REPORT, **_with_run(context, params))
    done = f"{receipt.tasks.done} of {plural(receipt.tasks.total, 'snippet')} analysed"
    accepted = f"Accepted {receipt.task_id}, with {plural(receipt.findings, 'finding')}"
    return tool_result([f"{accepted}; {done}."], "Call miner_next_task.")


async def fail(context: Context, params: tools.FailTask) -> ToolResult:
    return await standing(
        context, await context.do(methods.TASK_FAIL, **_with_run(context, params))
    )


async def finish(context: Context, params: tools.Finish) -> ToolResult:
    run = await context.do(methods.RUN_FINISH, run=context.active_id(), **dict(params))
    return await standing(context, run)


def _with_run(context: Context, params: tools.Attempt) -> dict[str, Any]:
    return {**dict(params), "run": params.run or context.active_id()}
