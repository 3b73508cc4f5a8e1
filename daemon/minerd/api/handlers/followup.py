"""The `run.*` methods that follow a completed run."""

from minerd.api.routes import handles
from minerd.operations.followup import FollowUps
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import followup, methods, run


async def _following(services: Services, call: Call, params: run.RunParams) -> FollowUps:
    found = await services.find(params.run, call.caller)
    return FollowUps(services.registry, services.history, found, call.caller)


@handles(methods.RUN_REPORT)
async def run_report(services: Services, call: Call, params: run.RunParams) -> followup.ReportFile:
    return await (await _following(services, call, params)).report()


@handles(methods.RUN_CONTEXT)
async def run_context(
    services: Services, call: Call, params: followup.ContextParams
) -> followup.FindingContext:
    return await (await _following(services, call, params)).context(params)


@handles(methods.RUN_MARK)
async def run_mark(services: Services, call: Call, params: followup.MarkParams) -> followup.Marked:
    return await (await _following(services, call, params)).mark(params)


@handles(methods.RUN_AGAIN)
async def run_again(services: Services, call: Call, params: followup.AgainParams) -> run.RunInfo:
    await services.ownership.release_orphans()
    return await services.repeater.again(call.caller, params, call.cataloguing)


@handles(methods.RUN_COMPARE)
async def run_compare(
    services: Services, call: Call, params: followup.CompareParams
) -> followup.Comparison:
    return await (await _following(services, call, params)).compare(params)
