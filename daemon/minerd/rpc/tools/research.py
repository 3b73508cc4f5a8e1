"""The research tool."""

from minerd.rpc.tools.context import Context
from minerd_protocol import research
from minerd_protocol.errors import MethodNotFound
from minerd_protocol.tools import ToolResult


async def context_get(context: Context, params: research.ContextGet) -> ToolResult:
    raise MethodNotFound("This tool is not built yet.")
