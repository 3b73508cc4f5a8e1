"""The research tool."""

from minerd.rpc.tools.context import Context, said
from minerd_protocol import methods, research
from minerd_protocol.tools import ToolResult


async def context_get(context: Context, params: research.ContextGet) -> ToolResult:
    key = context.request.call_id
    found = await context.do(methods.RESEARCH_ASK, query=params.query, request_key=key)
    return said([found.answer, *(f"\nWarning: {warning}" for warning in found.warnings)])
