"""`research.*`, and its tool."""

from minerd.api.routes import handles
from minerd.api.tool_context import ToolContext, tool, tool_result
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd_protocol import methods, research
from minerd_protocol.research import Answer, AskParams, Cancelled, CancelResearchParams
from minerd_protocol.tools import ToolResult


@handles(methods.RESEARCH_ASK)
async def ask(services: Services, call: Call, params: AskParams) -> Answer:
    return await services.researchers.ask(call.caller, params, call.peer.gone, call.announce)


@handles(methods.RESEARCH_CANCEL)
async def cancel(services: Services, call: Call, params: CancelResearchParams) -> Cancelled:
    return await services.researchers.cancel(call.caller, params)


@tool("context_get")
async def context_get(context: ToolContext, params: research.ContextGet) -> ToolResult:
    key = context.request.call_id
    found = await context.do(methods.RESEARCH_ASK, query=params.query, request_key=key)
    return tool_result([found.answer, *(f"\nWarning: {warning}" for warning in found.warnings)])
