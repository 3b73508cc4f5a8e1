"""`run.*`."""

import anyio
from anyio.to_thread import run_sync

from minerd.rpc.dispatch import Call
from minerd.rpc.routes import handles
from minerd.rpc.services import Services
from minerd.runs import browse, workdirs
from minerd.runs.verify import verify
from minerd_protocol import methods
from minerd_protocol.base import NoParams
from minerd_protocol.findings import FindingPage, FindingsParams
from minerd_protocol.run import (
    ConfirmParams,
    Intake,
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


@handles(methods.RUN_PREVIEW)
async def preview(services: Services, call: Call, params: PreviewParams) -> Coverage:
    return (await services.history.cover(call.caller, params, call.cataloguing)).coverage


@handles(methods.RUN_OPEN)
async def open_run(services: Services, call: Call, params: NoParams) -> Intake:
    intake = await services.intakes.open(call.caller)
    run = services.holder.held[intake.run_id]

    async def drop_unclaimed() -> None:
        if run.record.state == "intake" and not run.record.lease.agent:
            await services.holder.cancel(run)

    call.peer.on_close.append(drop_unclaimed)
    return intake


@handles(methods.RUN_SELECT)
async def select(services: Services, call: Call, params: SelectParams) -> Selected:
    run = await services.holder.find(params.run, call.caller)
    return await services.intakes.select(run, call.caller, params, call.cataloguing)


@handles(methods.RUN_CONFIRM)
async def confirm(services: Services, call: Call, params: ConfirmParams) -> RunInfo:
    run = await services.holder.find(params.run, call.caller)
    return await services.intakes.confirm(run, call.caller, params)


@handles(methods.RUN_PREPARE)
async def prepare(services: Services, call: Call, params: RunParams) -> RunInfo:
    run = await services.holder.find(params.run, call.caller)
    await services.pipeline.prepare(run, call.caller)
    return run.info()


@handles(methods.RUN_WATCH)
async def watch(services: Services, call: Call, params: WatchParams) -> RunInfo:
    run = await services.holder.find(params.run, call.caller)

    def arrived() -> bool:
        if run.progress:
            call.notify(run.progress)
        prepared = params.until == "prepared" and run.record.cut is not None
        return prepared or not services.holder.is_held(run)

    async with anyio.create_task_group() as waits:

        async def end_with_client() -> None:
            await call.peer.gone.wait()
            waits.cancel_scope.cancel()

        waits.start_soon(end_with_client)
        await run.wait_until(arrived)
        waits.cancel_scope.cancel()
    return run.info()


@handles(methods.RUN_CANCEL)
async def cancel(services: Services, call: Call, params: RunParams) -> RunInfo:
    run = await services.holder.find(params.run, call.caller)
    await services.holder.cancel(run)
    return run.info()


@handles(methods.RUN_LIST)
async def list_runs(services: Services, call: Call, params: ListParams) -> RunList:
    holder, caller = services.holder, call.caller
    held = [run.info() for run in holder.held.values()]

    def read() -> RunList:
        known = holder.workdirs.all(holder.default_workdir(caller))
        chosen = [caller.path(params.workdir).resolve()] if params.workdir else known
        return browse.list_runs(workdirs.stored_in(chosen), held, params)

    return await run_sync(read)


@handles(methods.RUN_SHOW)
async def show(services: Services, call: Call, params: RunParams) -> RunInfo:
    return (await services.holder.find(params.run, call.caller)).info()


@handles(methods.RUN_FINDINGS)
async def findings(services: Services, call: Call, params: FindingsParams) -> FindingPage:
    run = await services.holder.find(params.run, call.caller)
    return await run_sync(browse.findings_page, run.folder, run.record, params)


@handles(methods.RUN_VERIFY)
async def verify_run(services: Services, call: Call, params: RunParams) -> Verification:
    folder = await services.holder.locate(params.run, call.caller)
    return await services.history.pool(1).call(verify, folder)
