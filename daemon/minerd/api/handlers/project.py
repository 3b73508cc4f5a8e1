"""`project.*`."""

from minerd.api.routes import handles
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods
from minerd_protocol.source import InventoryParams, ProjectList


@handles(methods.PROJECT_LIST)
async def list_projects(services: Services, call: Call, params: InventoryParams) -> ProjectList:
    return await services.history.projects(call.caller, params.workers, call.cataloguing)
