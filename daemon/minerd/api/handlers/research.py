"""`research.*`."""

from minerd.api.routes import handles
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods
from minerd_protocol.research import Answer, AskParams, Cancelled, CancelResearchParams


@handles(methods.RESEARCH_ASK)
async def ask(services: Services, call: Call, params: AskParams) -> Answer:
    return await services.researchers.ask(call.caller, params, call.peer.gone, call.announce)


@handles(methods.RESEARCH_CANCEL)
async def cancel(services: Services, call: Call, params: CancelResearchParams) -> Cancelled:
    return await services.researchers.cancel(call.caller, params)
