"""`session.search`."""

from minerd.api.routes import handles
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods
from minerd_protocol.base import Progress
from minerd_protocol.search import SearchParams, SearchResult


@handles(methods.SESSION_SEARCH)
async def search(services: Services, call: Call, params: SearchParams) -> SearchResult:
    from minerd.operations import search  # A daemon that never searches loads none of it.

    def indexing(done: int, total: int) -> None:
        call.notify(Progress(phase="index", done=done, total=total))

    return await search.search(services.history, call.caller, params, call.cataloguing, indexing)
