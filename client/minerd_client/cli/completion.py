"""`miner completion`, and the completion of run ids."""

import click
from click.shell_completion import CompletionItem, get_completion_class

from minerd_client._connection import Connection
from minerd_client.cli.output import MinerCommand, emit
from minerd_protocol.errors import MinerError


@click.command(cls=MinerCommand)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script for shell completion.

    \b
    bash, zsh:  eval "$(miner completion bash)"
    fish:       miner completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    script = completer(ctx.find_root().command, {}, "miner", "_MINER_COMPLETE").source()
    emit({"shell": shell, "script": script}, lambda: [script])


def _run_ids(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    try:
        # A key press is no reason to start a daemon.
        with Connection(start=False) as connection:
            ids = [run["runId"] for run in connection.call("run.list", {"limit": 50})["runs"]]
    except MinerError:
        ids = []
    return [CompletionItem(id) for id in ("last", *ids) if id.startswith(typed)]


run_argument = click.argument("reference", metavar="RUN", shell_complete=_run_ids)
