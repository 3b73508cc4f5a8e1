"""Tools that only look."""

from collections.abc import Iterator

from minerd.api.tools.choosing import chosen_run, run_line
from minerd.api.tools.context import Context, tool_result
from minerd.api.tools.waiting import standing
from minerd.cut.text import shorten
from minerd.tasks.outputs import is_task_id
from minerd_protocol import methods, tools
from minerd_protocol._dicts import as_dict
from minerd_protocol._wording import comparison_text, run_text
from minerd_protocol._wording.formats import plural
from minerd_protocol.base import NoParams
from minerd_protocol.followup import FindingContext
from minerd_protocol.tools import ToolResult

_RUNS_A_PAGE = 10
_TASKS_A_PAGE = 50
_CHARACTERS = 300


def _more(page: int, pages: int) -> str:
    return f"This is page {page} of {pages}; ask for another if you need it." if pages > 1 else ""


async def status(context: Context, params: NoParams) -> ToolResult:
    await context.services.ownership.release_orphans()
    if run := context.unresolved:
        return await standing(context, run)
    others = [run.info() for run in context.services.registry.held.values()]
    latest = (await context.do(methods.RUN_LIST, limit=1)).runs
    lines = ["This session has no active run."]
    lines += (f"Active elsewhere: {run_line(run)}" for run in others[:_RUNS_A_PAGE])
    lines += (f"Latest: {run_line(run)}" for run in latest if run not in others)
    return tool_result(
        lines, "miner_start begins a run, and miner_browse_workdir lists earlier ones."
    )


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
    return tool_result(lines, " ".join(filter(None, steps)))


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
    proposal = finding.proposal and f"Proposal: {finding.proposal}"
    about = (
        finding.title,
        run_text.finding_counts(shown),
        comparison_text.trend_and_mark(shown),
        fate,
        finding.prose,
    )
    yield from filter(None, [*about, proposal])
    for exchange in finding.exchanges:
        item = exchange.evidence
        yield f'\n"{item.quote[:_CHARACTERS]}" ({item.source}:{item.line})'
        for turn in exchange.turns:
            text = " ".join("".join(span.text for span in turn.spans).split())
            yield f"  {turn.speaker}: {shorten(text, _CHARACTERS)}"
