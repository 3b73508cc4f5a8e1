"""A coordinator's methods and tools."""

from typing import Any

from minerd.api.routes import handles_run
from minerd.api.tool_context import ToolContext, tool, tool_result
from minerd.api.watch import run_status
from minerd.operations import coordinate
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd.runs.run import Run
from minerd_protocol import methods, tools
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import plural
from minerd_protocol.run import (
    RunInfo,
)
from minerd_protocol.task import (
    Assignment,
    FailParams,
    FinishParams,
    InputPage,
    NextParams,
    ReadParams,
    Receipt,
    ReportParams,
)
from minerd_protocol.tools import ToolResult


@handles_run(methods.TASK_NEXT)
async def next_task(services: Services, run: Run, call: Call, params: NextParams) -> Assignment:
    return await coordinate.next_task(services, run, call.caller, params)


@handles_run(methods.TASK_READ)
async def read(services: Services, run: Run, call: Call, params: ReadParams) -> InputPage:
    return await coordinate.read(services, run, call.caller, params)


@handles_run(methods.TASK_REPORT)
async def report(services: Services, run: Run, call: Call, params: ReportParams) -> Receipt:
    return await coordinate.report(services, run, call.caller, params)


@handles_run(methods.TASK_FAIL)
async def fail(services: Services, run: Run, call: Call, params: FailParams) -> RunInfo:
    await coordinate.fail(services, run, call.caller, params)
    return run.info()


@handles_run(methods.RUN_FINISH)
async def finish(services: Services, run: Run, call: Call, params: FinishParams) -> RunInfo:
    await coordinate.finish(services, run, call.caller, params)
    return run.info()


@tool("miner_next_task", command="task next")
async def miner_next_task(context: ToolContext, params: tools.NextTask) -> ToolResult:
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


@tool("miner_read_task")
async def miner_read_task(context: ToolContext, params: tools.ReadTask) -> ToolResult:
    page = await context.do(methods.TASK_READ, **_with_run(context, params))
    step = f"Read page {page.page + 1} of {page.pages}."
    if page.page == page.pages:
        step = "Do the task, and pass the output to miner_report_output as text."
        step = step if page.delivered else "Read the pages that you skipped."
    return tool_result([page.text], step)


@tool("miner_report_output", command="task report")
async def miner_report_output(context: ToolContext, params: tools.ReportOutput) -> ToolResult:
    receipt = await context.do(methods.TASK_REPORT, **_with_run(context, params))
    done = f"{receipt.tasks.done} of {plural(receipt.tasks.total, 'snippet')} analysed"
    accepted = f"Accepted {receipt.task_id}, with {plural(receipt.findings, 'finding')}"
    return tool_result([f"{accepted}; {done}."], "Call miner_next_task.")


@tool("miner_fail_task")
async def miner_fail_task(context: ToolContext, params: tools.FailTask) -> ToolResult:
    return await run_status(
        context, await context.do(methods.TASK_FAIL, **_with_run(context, params))
    )


@tool("miner_finish")
async def miner_finish(context: ToolContext, params: tools.Finish) -> ToolResult:
    run = await context.do(methods.RUN_FINISH, run=context.active_id(), **dict(params))
    return await run_status(context, run)


def _with_run(context: ToolContext, params: tools.Attempt) -> dict[str, Any]:
    return {**dict(params), "run": params.run or context.active_id()}
