"""`session.list` and `session.read`."""

from minerd.api.routes import handles
from minerd.operations import sessions as operation
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods
from minerd_protocol.session import SessionList, SessionListParams, SessionPage, SessionReadParams


@handles(methods.SESSION_LIST)
async def list_sessions(services: Services, call: Call, params: SessionListParams) -> SessionList:
    return await operation.list_sessions(services, call.caller, params, call.cataloguing)


@handles(methods.SESSION_READ)
async def read_session(services: Services, call: Call, params: SessionReadParams) -> SessionPage:
    return await operation.read_session(services, call.caller, params, call.cataloguing)
