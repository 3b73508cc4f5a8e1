"""`task.*`."""

from minerd.api.routes import handles
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods
from minerd_protocol.run import RunInfo
from minerd_protocol.task import (
    Assignment,
    FailParams,
    InputPage,
    NextParams,
    ReadParams,
    Receipt,
    ReportParams,
)


@handles(methods.TASK_NEXT)
async def next_task(services: Services, call: Call, params: NextParams) -> Assignment:
    run = await services.find(params.run, call.caller)
    return await services.coordination.next(run, call.caller, params)


@handles(methods.TASK_READ)
async def read(services: Services, call: Call, params: ReadParams) -> InputPage:
    run = await services.find(params.run, call.caller)
    return await services.coordination.read(run, call.caller, params)


@handles(methods.TASK_REPORT)
async def report(services: Services, call: Call, params: ReportParams) -> Receipt:
    run = await services.find(params.run, call.caller)
    return await services.coordination.report(run, call.caller, params)


@handles(methods.TASK_FAIL)
async def fail(services: Services, call: Call, params: FailParams) -> RunInfo:
    run = await services.find(params.run, call.caller)
    await services.coordination.fail(run, call.caller, params)
    return run.info()
