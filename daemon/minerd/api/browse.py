"""The methods and tools that only look at runs."""

from collections.abc import Iterator
from functools import partial

from anyio.to_thread import run_sync

from minerd.api.choosing import chosen_run, run_line
from minerd.api.routes import handles, handles_run
from minerd.api.tool_context import ToolContext, tool, tool_result
from minerd.api.watch import run_status
from minerd.cut.text import shorten
from minerd.operations import browse, results
from minerd.operations.offer import offer
from minerd.operations.rule_watch import came_up
from minerd.operations.services import Services
from minerd.operations.verify import verify
from minerd.rpc.dispatch import Call
from minerd.runs import workdirs
from minerd.runs.run import Run
from minerd.tasks.outputs import is_task_id
from minerd_protocol import methods, tools
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import comparison_text, rules_text, run_text
from minerd_protocol._wording.formats import plural
from minerd_protocol.base import NoParams
from minerd_protocol.findings import FindingPage, FindingsParams
from minerd_protocol.followup import FindingContext
from minerd_protocol.manage import (
    TaskPage,
    TasksParams,
    TextPage,
    TextParams,
)
from minerd_protocol.run import (
    ListParams,
    ModelOffer,
    RunInfo,
    RunList,
    RunParams,
    Verification,
)
from minerd_protocol.tools import ToolResult

_RUNS_A_PAGE = 10
_TASKS_A_PAGE = 50
_CHARACTERS = 300


@handles(methods.RUN_LIST)
async def list_runs(services: Services, call: Call, params: ListParams) -> RunList:
    await services.ownership.release_orphans()
    if params.workdir:
        workdir = call.caller.path(params.workdir)
        found = await run_sync(lambda: list(workdirs.runs_in([workdir.resolve()])))
    else:
        found = await services.registry.stored(call.caller)
    return await run_sync(browse.list_runs, await services.recovery.settle_all(found), params)


@handles_run(methods.RUN_SHOW)
async def show(services: Services, run: Run, call: Call, params: RunParams) -> RunInfo:
    return run.info()


@handles_run(methods.RUN_FINDINGS)
async def findings(services: Services, run: Run, call: Call, params: FindingsParams) -> FindingPage:
    return await results.findings(services, run, params)


@handles_run(methods.RUN_OFFER)
async def offer_model(services: Services, run: Run, call: Call, params: RunParams) -> ModelOffer:
    return await offer(services, run, call.caller)


@handles_run(methods.RUN_TASKS)
async def list_tasks(services: Services, run: Run, call: Call, params: TasksParams) -> TaskPage:
    return await run_sync(browse.task_page, run.folder, run.record, params)


@handles_run(methods.RUN_TEXT)
async def read_text(services: Services, run: Run, call: Call, params: TextParams) -> TextPage:
    return await run_sync(browse.text_page, run.folder, run.record, params)


@handles(methods.RUN_VERIFY)
async def verify_run(services: Services, call: Call, params: RunParams) -> Verification:
    folder = await services.registry.locate(params.run, call.caller)
    job = partial(verify, workdirs=await services.workdirs(call.caller))
    return await services.history.pool(1).call(job, folder)


def _more(page: int, pages: int) -> str:
    return f"This is page {page} of {pages}; ask for another if you need it." if pages > 1 else ""


@tool("miner_status")
async def miner_status(context: ToolContext, params: NoParams) -> ToolResult:
    await context.services.ownership.release_orphans()
    if run := context.unresolved:
        return await run_status(context, run)
    others = [run.info() for run in context.services.registry.held.values()]
    latest = (await context.do(methods.RUN_LIST, limit=1)).runs
    lines = ["This session has no active run."]
    lines += (f"Active elsewhere: {run_line(run)}" for run in others[:_RUNS_A_PAGE])
    lines += (f"Latest: {run_line(run)}" for run in latest if run not in others)
    if said := await came_up(context.services):
        lines += rules_text.came_up(map(as_dict, said[:_RUNS_A_PAGE]))
        lines.append("miner_rules has the quotes.")
    return tool_result(
        lines, "miner_start begins a run, and miner_browse_workdir lists earlier ones."
    )


@tool("miner_browse_workdir", command="runs")
async def miner_browse_workdir(context: ToolContext, params: tools.Browse) -> ToolResult:
    offset = (params.page - 1) * _RUNS_A_PAGE
    page = await context.do(
        methods.RUN_LIST, workdir=params.workdir, offset=offset, limit=_RUNS_A_PAGE
    )
    lines = [f"{plural(page.total, 'run')}.", *map(run_line, page.runs)]
    lines += (f"Broken: {broken.message}" for broken in page.broken[:_RUNS_A_PAGE])
    steps = ["miner_inspect_run reads one.", _more(params.page, -(-page.total // _RUNS_A_PAGE))]
    if page.broken:
        steps.append("Offer to repair a broken folder with miner_repair_folder.")
    return tool_result(lines, " ".join(filter(None, steps)))


@tool("miner_inspect_run", command="show")
async def miner_inspect_run(context: ToolContext, params: tools.Inspect) -> ToolResult:
    run, part = await chosen_run(context, params.run, "Show which run?"), params.part
    if isinstance(run, ToolResult):
        return run
    reference = run.path or run.run_id
    if part is None:
        return await run_status(context, run)
    if part == "tasks":
        offset = (params.page - 1) * _TASKS_A_PAGE
        tasks = await context.do(
            methods.RUN_TASKS, run=reference, offset=offset, limit=_TASKS_A_PAGE
        )
        lines = [f"{t.task_id} {t.status} {(t.reason or '')[:200]}".rstrip() for t in tasks.tasks]
        return tool_result(lines, _more(params.page, -(-tasks.total // _TASKS_A_PAGE)))
    if part == "summary" or is_task_id(part):
        task = None if part == "summary" else part
        text = await context.do(methods.RUN_TEXT, run=reference, task=task, page=params.page)
        return tool_result([text.text], _more(text.page, text.pages))
    finding = await context.do(methods.RUN_CONTEXT, run=reference, finding=part, page=params.page)
    return tool_result(_in_context(finding), _more(finding.page, finding.pages))


def _in_context(finding: FindingContext) -> Iterator[str]:
    shown = as_dict(finding)
    fate = finding.merged_into and f"Merged into {finding.merged_into}."
    about = (
        finding.title,
        run_text.finding_counts(shown),
        comparison_text.trend_and_mark(shown),
        fate,
        finding.prose,
    )
    yield from filter(None, [*about, *run_text.proposal_lines(shown)])
    for exchange in finding.exchanges:
        item = exchange.evidence
        yield f'\n"{item.quote[:_CHARACTERS]}" ({item.source}:{item.line})'
        for turn in exchange.turns:
            text = " ".join("".join(span.text for span in turn.spans).split())
            yield f"  {turn.speaker}: {shorten(text, _CHARACTERS)}"
