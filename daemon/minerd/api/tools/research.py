"""The research tool."""

from minerd.api.tools.context import Context, tool_result
from minerd_protocol import methods, research
from minerd_protocol.tools import ToolResult


async def context_get(context: Context, params: research.ContextGet) -> ToolResult:
    key = context.request.call_id
    found = await context.do(methods.RESEARCH_ASK, query=params.query, request_key=key)
    return tool_result([found.answer, *(f"\nWarning: {warning}" for warning in found.warnings)])
