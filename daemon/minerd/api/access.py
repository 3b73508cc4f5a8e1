"""`session.approvals`, `session.allow` and `session.revoke`."""

from anyio.to_thread import run_sync

from minerd.api.routes import handles
from minerd.operations import access as operation
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods
from minerd_protocol.access import AllowParams, ApprovalList, ProjectApproval, RevokeParams
from minerd_protocol.base import NoParams


@handles(methods.SESSION_APPROVALS)
async def approvals(services: Services, call: Call, params: NoParams) -> ApprovalList:
    return operation.listed(await run_sync(services.approvals.all))


@handles(methods.SESSION_ALLOW)
async def allow(services: Services, call: Call, params: AllowParams) -> ProjectApproval:
    return await operation.allow(services, call.caller, params, call.cataloguing)


@handles(methods.SESSION_REVOKE)
async def revoke(services: Services, call: Call, params: RevokeParams) -> ApprovalList:
    return await operation.revoke(services, call.caller, params, call.cataloguing)
