"""`share.*`."""

from minerd.rpc.dispatch import Call
from minerd.rpc.routes import handles
from minerd.rpc.services import Services
from minerd_protocol import methods, share
from minerd_protocol.errors import MethodNotFound


@handles(methods.SHARE_LOAD)
async def share_load(services: Services, call: Call, params: share.LoadParams) -> share.Shared:
    raise MethodNotFound("share.load is not built yet.")


@handles(methods.SHARE_READ)
async def share_read(services: Services, call: Call, params: share.ReadParams) -> share.Part:
    raise MethodNotFound("share.read is not built yet.")


@handles(methods.SHARE_SUMMARIZE)
async def share_summarize(
    services: Services, call: Call, params: share.SummarizeParams
) -> share.HumanSummary:
    raise MethodNotFound("share.summarize is not built yet.")


@handles(methods.SHARE_IMPORT)
async def share_import(
    services: Services, call: Call, params: share.ImportParams
) -> share.Imported:
    raise MethodNotFound("share.import is not built yet.")
