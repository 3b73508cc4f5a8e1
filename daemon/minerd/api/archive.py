"""`archive.*`."""

import anyio

from minerd.api.routes import handles
from minerd.catalog.index import OnProgress
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd.search.index import SearchIndex
from minerd_protocol import archive, methods
from minerd_protocol.base import NoParams, Progress


@handles(methods.ARCHIVE_ON)
async def turn_on(
    services: Services, call: Call, params: archive.ArchiveOnParams
) -> archive.ArchiveSynced:
    return await services.archive.turn_on(call.caller, params, call.cataloguing, _copying(call))


@handles(methods.ARCHIVE_OFF)
async def turn_off(services: Services, call: Call, params: NoParams) -> archive.ArchiveStatus:
    return await services.archive.turn_off(call.caller, call.cataloguing)


@handles(methods.ARCHIVE_STATUS)
async def status(services: Services, call: Call, params: NoParams) -> archive.ArchiveStatus:
    return await services.archive.status(call.caller, call.cataloguing)


@handles(methods.ARCHIVE_SYNC)
async def sync(
    services: Services, call: Call, params: archive.ArchiveSyncParams
) -> archive.ArchiveSynced:
    return await services.archive.sync(call.caller, params, call.cataloguing, _copying(call))


@handles(methods.ARCHIVE_FORGET)
async def forget(
    services: Services, call: Call, params: archive.ArchiveForgetParams
) -> archive.ArchiveForgotten:
    result, lost = await services.archive.forget(call.caller, params, call.cataloguing)
    if result.removed:  # A client that hangs up now must not leave their words in the index.
        with anyio.CancelScope(shield=True):
            await services.catalog.consumer(SearchIndex).forget(lost)
    return result


@handles(methods.ARCHIVE_OFFER)
async def offer(
    services: Services, call: Call, params: archive.ArchiveOfferParams
) -> archive.ArchiveOffer:
    return await services.archive.offer(call.caller, params, call.cataloguing)


def _copying(call: Call) -> OnProgress:
    return lambda done, total: call.notify(Progress(phase="archive", done=done, total=total))
