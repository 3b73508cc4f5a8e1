"""`source.*` and `project.*`."""

from pathlib import Path

from anyio.to_thread import run_sync

from minerd.api.routes import handles
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods
from minerd_protocol.source import InventoryParams, ProjectList, Source, SourceList, SourceParams


@handles(methods.SOURCE_LIST)
async def list_sources(services: Services, call: Call, params: InventoryParams) -> SourceList:
    return await services.history.source_details(call.caller, params.workers, call.cataloguing)


@handles(methods.SOURCE_ADD)
async def add(services: Services, call: Call, params: SourceParams) -> Source:
    return await run_sync(services.sources.add, call.caller.path(params.path))


@handles(methods.SOURCE_REMOVE)
async def remove(services: Services, call: Call, params: SourceParams) -> Source:
    source = await run_sync(services.sources.remove, call.caller.path(params.path))
    await services.catalog.forget(Path(source.path))
    return source


@handles(methods.PROJECT_LIST)
async def list_projects(services: Services, call: Call, params: InventoryParams) -> ProjectList:
    return await services.history.projects(call.caller, params.workers, call.cataloguing)
