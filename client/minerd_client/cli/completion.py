"""`miner completion`, and the completion of run ids."""

import click
from click.shell_completion import CompletionItem, get_completion_class

from minerd_client._connection import Connection
from minerd_client.cli.output import MinerCommand, emit
from minerd_protocol._wording import run_text
from minerd_protocol._wording.formats import printable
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
            runs = connection.call("run.list", {"limit": 50})["runs"]
    except MinerError:
        runs = []
    # A goal is free text, and the shell reads one completion from each line.
    about = {run["runId"]: printable(run_text.run_line(run)) for run in runs}
    about = {"last": next(iter(about.values()), ""), **about}
    return [CompletionItem(id, help=line) for id, line in about.items() if id.startswith(typed)]


run_argument = click.argument("reference", metavar="RUN", shell_complete=_run_ids)
