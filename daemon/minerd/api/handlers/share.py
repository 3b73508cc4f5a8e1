"""`share.*`."""

from minerd.api.routes import handles
from minerd.operations.services import Services
from minerd.rpc.attended import attended
from minerd.rpc.dispatch import Call
from minerd.share.summary import Summariser
from minerd_protocol import methods, share
from minerd_protocol.errors import InvalidParams


@handles(methods.SHARE_LOAD)
async def load(services: Services, call: Call, params: share.LoadParams) -> share.Shared:
    return await attended(call, lambda: services.shares.load(params, call.caller))


@handles(methods.SHARE_READ)
async def read(services: Services, call: Call, params: share.PartParams) -> share.Part:
    return await services.shares.read(params)


@handles(methods.SHARE_SUMMARIZE)
async def summarize(
    services: Services, call: Call, params: share.SummarizeParams
) -> share.HumanSummary:
    if params.counts_only:
        if params.model:
            raise InvalidParams("countsOnly calls no model.", "Leave out one of the two.")
        return share.HumanSummary(**dict(await services.shares.overview(params.share_id)))
    plan = await services.shares.plan_summary(params.share_id, params.model, call.caller)
    if isinstance(plan, Summariser):
        return await attended(call, lambda: plan.write(call.notify))
    return plan


@handles(methods.SHARE_IMPORT)
async def add(services: Services, call: Call, params: share.ImportParams) -> share.Imported:
    return await services.shares.add(params.share_id, call.caller, call.cataloguing)
