"""Makes a new run on the verified cut of another. No source is read."""

import os
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst
from minerd.base import disk
from minerd.base.caller import Caller
from minerd.cut.finished import Cut, read_checked
from minerd.cut.narrow.job import NarrowJob, narrow
from minerd.cut.stored import PLAN
from minerd.operations import intake, pipeline
from minerd.operations.preparation import cut_options
from minerd.operations.services import Services
from minerd.runs import folder, states
from minerd.runs.cuts import load_cut
from minerd.runs.folder import CUT_INDEX, SELECTION
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd.tasks.prompts import check_goal
from minerd_protocol._names import check_name
from minerd_protocol._remedies import option, remedy
from minerd_protocol.errors import InvalidParams, WrongState
from minerd_protocol.manage import ReuseParams
from minerd_protocol.run import CutSource, CutTotals, RunInfo, TaskCounts


def check_cut(cut: Cut) -> None:
    cut.sessions()
    for task in cut.all_tasks:
        for name in task.digests:
            task.read(name)


async def reuse(services: Services, caller: Caller, request: ReuseParams) -> RunInfo:
    registry, analyst = services.registry, await services.choose_analyst(request, caller)
    async with registry.admitting(caller, request.request_key):
        if repeated := await services.recovery.answered(request.request_key, caller):
            return repeated.info()
        source = await services.recovery.find(request.run, caller)
        await registry.check_slot(caller)
        record = _record(services, source.record, caller, request).with_analyst(analyst)
        await run_sync(check_goal, record.goal, record.options.task_tokens)
        typed = caller.path(request.workdir) if request.workdir else None
        workdir = await services.workdir_at(typed, caller)
        owner = source.record.cut_from.run_id if source.record.cut_from else source.id
        async with registry.cut_lock(owner):
            home = await pipeline.cut_home(services, source, caller)
            cut = await run_sync(load_cut, home, record)
            await run_sync(check_cut, cut)
            if record.options.detail != source.record.options.detail:
                warnings = await run_sync(registry.workdirs.remember, workdir)
                run = await _on_narrowed_cut(services, record, analyst, cut, workdir)
            else:
                await run_sync(analyst.check_fits, cut, record.goal, record.options.task_tokens)
                path = await run_sync(os.path.relpath, home, workdir / "run")
                record.cut_from = CutSource(run_id=owner, path=path)
                await run_sync(registry.workdirs.remember, home.parent, False)
                warnings = await run_sync(registry.workdirs.remember, workdir)
                run = Run(record, *await run_sync(folder.create, workdir, record, {}))
        run.client, run.analyst = caller, analyst
        registry.hold(run)
        pipeline.start_analysis(services, run, caller)
    return run.info().model_copy(update={"warnings": warnings})


async def _on_narrowed_cut(
    services: Services, record: RunRecord, analyst: Analyst, wide: Cut, workdir: Path
) -> Run:
    """Such a run has a cut of its own, and does not need the other run."""
    pins = await run_sync(read_checked, wide.folder.parent / SELECTION, record.digests[SELECTION])
    options = await run_sync(cut_options, record, services.settings.current.max_session_line_bytes)
    stage, lock = await run_sync(folder.begin, workdir, record.run_id)
    try:
        await run_sync((stage / PLAN).mkdir, 0o700)
        digest = await services.history.pool(1).call(narrow, NarrowJob(wide, options, stage / PLAN))
        cut = await run_sync(Cut.load, stage / PLAN, digest)
        await run_sync(analyst.check_fits, cut, record.goal, record.options.task_tokens)
        await run_sync(disk.flush_tree, stage)
    except BaseException:
        with anyio.CancelScope(shield=True):
            await run_sync(folder.abandon, stage, lock)
        raise
    record.cut, record.tasks = (
        CutTotals.model_validate(cut.totals),
        TaskCounts(total=len(cut.tasks)),
    )
    record.digests = {CUT_INDEX: digest}
    with anyio.CancelScope(shield=True):
        made = await run_sync(folder.finish, stage, lock, record, {SELECTION: pins})
    return Run(record, *made)


def _record(
    services: Services, source: RunRecord, caller: Caller, request: ReuseParams
) -> RunRecord:
    if source.cut is None:
        raise WrongState(f"Run {source.run_id} is {source.state}, and has read nothing to reuse.")
    if not request.goal.strip():
        raise InvalidParams("The goal is empty.", "Say what you want to find out.")
    detail = request.detail or source.options.detail
    if detail not in ("prompts", source.options.detail):
        raise InvalidParams(
            f"A cut at detail {source.options.detail} cannot be made into one at {detail}.",
            remedy("Leave out {}, or start a new run.", option("detail")),
        )
    fresh = intake.new_record(services, caller)
    record = fresh.model_copy(
        update={
            "name": check_name(fresh.name if request.name is None else request.name),
            "goal": request.goal.strip(),
            "state": states.after(fresh.state, "reuse"),
            "options": source.options.model_copy(update={"detail": detail}),
            "selection": source.selection,
            "coverage": source.coverage,
            "cut": source.cut,
            "tasks": TaskCounts(total=source.cut.tasks),
            "digests": {name: source.digests[name] for name in (SELECTION, CUT_INDEX)},
            "request_key": request.request_key,
        }
    )
    return pipeline.with_limits(services, record, None, request.concurrency)
