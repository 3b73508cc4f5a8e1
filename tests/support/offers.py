"""Which of minerd's tools Pi offers its model."""

from minerd_protocol.tools import TOOLS

ALWAYS = {"miner_start", "miner_status", "miner_share", "context_get", "miner_search"}


def offered(request):
    by_name = {tool["function"]["name"]: tool for tool in request["tools"]}
    return {name: tool for name, tool in by_name.items() if name in TOOLS}
