"""`source.*` and `project.*`."""

from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.api.routes import handles
from minerd.catalog.projects import decisions
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd.search.index import SearchIndex
from minerd_protocol import methods
from minerd_protocol.source import (
    InventoryParams,
    JoinParams,
    ProjectChange,
    ProjectList,
    ProjectParams,
    RenameParams,
    Source,
    SourceList,
    SourceParams,
)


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
    index, below = services.catalog.consumer(SearchIndex), f"{source.path}/"
    await index.forget_soon(await run_sync(index.sources, lambda each: each.startswith(below)))
    return source


@handles(methods.PROJECT_LIST)
async def list_projects(services: Services, call: Call, params: InventoryParams) -> ProjectList:
    return await services.history.projects(call.caller, params.workers, call.cataloguing)


@handles(methods.PROJECT_JOIN)
async def join(services: Services, call: Call, params: JoinParams) -> ProjectChange:
    typed = [params.project, *params.others]
    return await services.history.decide(call.caller, typed, decisions.join, call.cataloguing)


@handles(methods.PROJECT_SPLIT)
async def split(services: Services, call: Call, params: ProjectParams) -> ProjectChange:
    typed = [params.project]
    return await services.history.decide(call.caller, typed, decisions.split, call.cataloguing)


@handles(methods.PROJECT_RENAME)
async def rename(services: Services, call: Call, params: RenameParams) -> ProjectChange:
    change = partial(decisions.rename, name=params.name)
    return await services.history.decide(call.caller, [params.project], change, call.cataloguing)


@handles(methods.PROJECT_RESET)
async def reset(services: Services, call: Call, params: ProjectParams) -> ProjectChange:
    typed = [params.project]
    return await services.history.decide(call.caller, typed, decisions.reset, call.cataloguing)
