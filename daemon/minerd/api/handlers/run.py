"""`run.*`."""

from functools import partial

import anyio
from anyio.to_thread import run_sync

from minerd.api.routes import handles
from minerd.operations import browse
from minerd.operations.delete import repair as repair_folder
from minerd.operations.services import Services
from minerd.operations.verify import verify
from minerd.rpc.dispatch import Call
from minerd.runs import workdirs
from minerd_protocol import methods
from minerd_protocol.base import NoParams
from minerd_protocol.findings import FindingPage, FindingsParams
from minerd_protocol.manage import (
    CancelParams,
    Deleted,
    DeleteParams,
    Repair,
    RepairParams,
    ResumeParams,
    ReuseParams,
    TaskPage,
    TasksParams,
    TextPage,
    TextParams,
)
from minerd_protocol.run import (
    AnalystOffer,
    ConfirmParams,
    Intake,
    Keyed,
    ListParams,
    RunInfo,
    RunList,
    RunParams,
    Selected,
    SelectParams,
    Verification,
    WatchParams,
)
from minerd_protocol.selection import Coverage, PreviewParams
from minerd_protocol.task import FinishParams


@handles(methods.RUN_PREVIEW)
async def preview(services: Services, call: Call, params: PreviewParams) -> Coverage:
    return (await services.history.cover(call.caller, params, call.cataloguing)).coverage


@handles(methods.RUN_ANALYSTS)
async def analysts(services: Services, call: Call, params: NoParams) -> AnalystOffer:
    return await services.analysts.offer(call.caller)


@handles(methods.RUN_OPEN)
async def open_run(services: Services, call: Call, params: Keyed) -> Intake:
    await services.ownership.release_orphans()
    return await services.intakes.open(call.caller, params.request_key)


@handles(methods.RUN_SELECT)
async def select(services: Services, call: Call, params: SelectParams) -> Selected:
    run = await services.find(params.run, call.caller)
    return await services.intakes.select(run, call.caller, params, call.cataloguing)


@handles(methods.RUN_CONFIRM)
async def confirm(services: Services, call: Call, params: ConfirmParams) -> RunInfo:
    run = await services.find(params.run, call.caller)
    return await services.intakes.confirm(run, call.caller, params)


@handles(methods.RUN_PREPARE)
async def prepare(services: Services, call: Call, params: RunParams) -> RunInfo:
    run = await services.find(params.run, call.caller)
    await services.pipeline.prepare(run, call.caller)
    return run.info()


@handles(methods.RUN_APPROVE)
async def approve(services: Services, call: Call, params: RunParams) -> RunInfo:
    run = await services.find(params.run, call.caller)
    await services.pipeline.approve(run, call.caller)
    return run.info()


@handles(methods.RUN_WATCH)
async def watch(services: Services, call: Call, params: WatchParams) -> RunInfo:
    run = await services.find(params.run, call.caller)

    def arrived() -> bool:
        if run.progress:
            call.notify(run.progress)
        prepared = run.record.estimate if run.chosen and run.chosen.model else run.record.cut
        return bool(prepared and params.until == "prepared") or not services.registry.is_held(run)

    async with anyio.create_task_group() as waits:

        async def end_with_client() -> None:
            await call.peer.gone.wait()
            waits.cancel_scope.cancel()

        waits.start_soon(end_with_client)
        await run.wait_until(arrived)
        waits.cancel_scope.cancel()
    return run.info()


@handles(methods.RUN_CANCEL)
async def cancel(services: Services, call: Call, params: CancelParams) -> RunInfo:
    run = await services.find(params.run, call.caller)
    return (await services.ownership.cancel(run, call.caller, params)).info()


@handles(methods.RUN_RESUME)
async def resume(services: Services, call: Call, params: ResumeParams) -> RunInfo:
    run = await services.find(params.run, call.caller)
    return (await services.resumer.resume(run, call.caller, params)).info()


@handles(methods.RUN_REUSE)
async def reuse(services: Services, call: Call, params: ReuseParams) -> RunInfo:
    return await services.reuser.reuse(call.caller, params)


@handles(methods.RUN_FINISH)
async def finish(services: Services, call: Call, params: FinishParams) -> RunInfo:
    run = await services.find(params.run, call.caller)
    await services.coordination.finish(run, call.caller, params)
    return run.info()


@handles(methods.RUN_DELETE)
async def delete(services: Services, call: Call, params: DeleteParams) -> Deleted:
    run = await services.find(params.run, call.caller)
    return await services.remover.delete(run, call.caller, params)


@handles(methods.RUN_REPAIR)
async def repair(services: Services, call: Call, params: RepairParams) -> Repair:
    return await run_sync(repair_folder, call.caller, params)


@handles(methods.RUN_LIST)
async def list_runs(services: Services, call: Call, params: ListParams) -> RunList:
    await services.ownership.release_orphans()
    if params.workdir:
        workdir = call.caller.path(params.workdir)
        stored = await run_sync(lambda: list(workdirs.stored_in([workdir.resolve()])))
    else:
        stored = await services.registry.stored(call.caller)
    return browse.list_runs(await services.recovery.settle_all(stored), params)


@handles(methods.RUN_SHOW)
async def show(services: Services, call: Call, params: RunParams) -> RunInfo:
    return (await services.find(params.run, call.caller)).info()


@handles(methods.RUN_FINDINGS)
async def findings(services: Services, call: Call, params: FindingsParams) -> FindingPage:
    run = await services.find(params.run, call.caller)
    return await run_sync(browse.findings_page, run.folder, run.record, params)


@handles(methods.RUN_TASKS)
async def tasks(services: Services, call: Call, params: TasksParams) -> TaskPage:
    run = await services.find(params.run, call.caller)
    return await run_sync(browse.task_page, run.folder, run.record, params)


@handles(methods.RUN_TEXT)
async def text(services: Services, call: Call, params: TextParams) -> TextPage:
    run = await services.find(params.run, call.caller)
    return await run_sync(browse.text_page, run.folder, run.record, params)


@handles(methods.RUN_VERIFY)
async def verify_run(services: Services, call: Call, params: RunParams) -> Verification:
    folder = await services.registry.locate(params.run, call.caller)
    known = await run_sync(services.registry.known_workdirs, call.caller)
    return await services.history.pool(1).call(partial(verify, workdirs=known), folder)
