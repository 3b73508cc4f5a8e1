"""`research.*`."""

from minerd.rpc.dispatch import Call
from minerd.rpc.routes import handles
from minerd.rpc.services import Services
from minerd_protocol import methods, research
from minerd_protocol.errors import MethodNotFound


@handles(methods.RESEARCH_ASK)
async def research_ask(
    services: Services, call: Call, params: research.AskParams
) -> research.Answer:
    raise MethodNotFound("research.ask is not built yet.")


@handles(methods.RESEARCH_CANCEL)
async def research_cancel(
    services: Services, call: Call, params: research.CancelParams
) -> research.Cancelled:
    raise MethodNotFound("research.cancel is not built yet.")
