"""The tools that follow a completed run."""

from minerd.rpc.tools.context import Context
from minerd_protocol import followup
from minerd_protocol.errors import MethodNotFound
from minerd_protocol.tools import ToolResult


async def mark(context: Context, params: followup.MarkTool) -> ToolResult:
    raise MethodNotFound("This tool is not built yet.")


async def again(context: Context, params: followup.AgainTool) -> ToolResult:
    raise MethodNotFound("This tool is not built yet.")


async def compare(context: Context, params: followup.CompareTool) -> ToolResult:
    raise MethodNotFound("This tool is not built yet.")
