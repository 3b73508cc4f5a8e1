"""`miner mcp`."""

import click

from minerd_client._mcp_opening import answer_until_needed
from minerd_client.cli.output import MinerCommand


@click.command(cls=MinerCommand)
def mcp() -> None:
    """Serve the agent tools to an MCP host, over stdio."""
    if first_line := answer_until_needed():
        import anyio

        from minerd_client._mcp_bridge import serve

        anyio.run(serve, first_line)
