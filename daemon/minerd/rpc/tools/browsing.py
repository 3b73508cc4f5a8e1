"""Tools that only look."""

from minerd.analysis.outputs import is_task_id
from minerd.rpc.tools.choosing import chosen_run, run_line
from minerd.rpc.tools.context import Context, said
from minerd.rpc.tools.waiting import standing
from minerd_protocol import describe, methods, tools
from minerd_protocol.base import NoParams
from minerd_protocol.display import plural
from minerd_protocol.tools import ToolResult

_RUNS_A_PAGE = 10
_TASKS_A_PAGE = 50
_QUOTES = 20


def _more(page: int, pages: int) -> str:
    return f"This is page {page} of {pages}; ask for another if you need it." if pages > 1 else ""


async def status(context: Context, params: NoParams) -> ToolResult:
    await context.services.ownership.release_orphans()
    if run := context.unresolved:
        return await standing(context, run)
    others = [run.info() for run in context.services.holder.held.values()]
    latest = (await context.do(methods.RUN_LIST, limit=1)).runs
    lines = ["This session has no active run."]
    lines += (f"Active elsewhere: {run_line(run)}" for run in others[:_RUNS_A_PAGE])
    lines += (f"Latest: {run_line(run)}" for run in latest if run not in others)
    return said(lines, "miner_start begins a run, and miner_browse_workdir lists earlier ones.")


async def browse(context: Context, params: tools.Browse) -> ToolResult:
    offset = (params.page - 1) * _RUNS_A_PAGE
    page = await context.do(
        methods.RUN_LIST, workdir=params.workdir, offset=offset, limit=_RUNS_A_PAGE
    )
    lines = [f"{plural(page.total, 'run')}.", *map(run_line, page.runs)]
    lines += (f"Broken: {broken.message}" for broken in page.broken[:_RUNS_A_PAGE])
    steps = ["miner_inspect_run reads one.", _more(params.page, -(-page.total // _RUNS_A_PAGE))]
    if page.broken:
        steps.append("Offer to repair a broken folder with miner_repair_folder.")
    return said(lines, " ".join(filter(None, steps)))


async def inspect(context: Context, params: tools.Inspect) -> ToolResult:
    run, part = await chosen_run(context, params.run, "Show which run?"), params.part
    if isinstance(run, ToolResult):
        return run
    reference = run.path or run.run_id
    if part is None:
        return await standing(context, run)
    if part == "tasks":
        offset = (params.page - 1) * _TASKS_A_PAGE
        tasks = await context.do(
            methods.RUN_TASKS, run=reference, offset=offset, limit=_TASKS_A_PAGE
        )
        lines = [f"{t.task_id} {t.status} {(t.reason or '')[:200]}".rstrip() for t in tasks.tasks]
        return said(lines, _more(params.page, -(-tasks.total // _TASKS_A_PAGE)))
    if part == "summary" or is_task_id(part):
        task = None if part == "summary" else part
        text = await context.do(methods.RUN_TEXT, run=reference, task=task, page=params.page)
        return said([text.text], _more(text.page, text.pages))
    page = await context.do(methods.RUN_FINDINGS, run=reference, finding=part, quotes=_QUOTES)
    (finding,) = page.findings
    lines = [finding.title, describe.spread(finding.model_dump()), finding.prose]
    lines += (f'"{item.quote[:300]}" ({item.source}:{item.line})' for item in finding.evidence)
    return said(lines)
