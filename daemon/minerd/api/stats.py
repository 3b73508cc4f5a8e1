"""`stats.*`."""

from minerd.api.routes import handles
from minerd.harnesses.places import own_session
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods, stats


@handles(methods.STATS_QUERY)
async def query(services: Services, call: Call, params: stats.QueryParams) -> stats.Stats:
    sessions = [own_session(call.caller.environment), *services.agents.live_sessions().values()]
    live = [id for id, _ in sessions if id]
    pool = services.history.pool(params.workers)
    return await services.statistics.query(call.caller, params, live, pool, call.cataloguing)


@handles(methods.STATS_PRIVACY)
async def privacy(services: Services, call: Call, params: stats.PrivacyParams) -> stats.Privacy:
    return await services.statistics.privacy(params)


@handles(methods.STATS_CLEAR)
async def clear(services: Services, call: Call, params: stats.ClearParams) -> stats.Cleared:
    return await services.statistics.clear(call.caller, params)


@handles(methods.STATS_REBUILD)
async def rebuild(services: Services, call: Call, params: stats.RebuildParams) -> stats.Rebuilt:
    pool = services.history.pool(params.workers)
    return await services.statistics.rebuild(call.caller, pool, call.cataloguing)


@handles(methods.STATS_INGEST)
async def ingest(services: Services, call: Call, params: stats.IngestParams) -> stats.Ingested:
    return await services.statistics.ingest(params)
