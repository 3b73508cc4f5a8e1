"""The tool that loads a shared session."""

from minerd.rpc.tools.context import Context
from minerd_protocol import share
from minerd_protocol.errors import MethodNotFound
from minerd_protocol.tools import ToolResult


async def load(context: Context, params: share.ShareTool) -> ToolResult:
    raise MethodNotFound("This tool is not built yet.")
