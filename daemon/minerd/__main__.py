"""The `minerd` command."""

import gc
import os
import sys

import click

from minerd.processes.children import MARKER_VARIABLE
from minerd_protocol import VERSION


@click.command()
@click.option(
    "--announce",
    is_flag=True,
    help="Print one JSON line when ready or failed, then close stdout and stderr.",
)
@click.option("--service", is_flag=True, help="If another daemon runs, take over once it is idle.")
@click.version_option(VERSION, prog_name="minerd")
def main(announce: bool, service: bool) -> None:
    """Run the minerd daemon in the foreground. `miner` starts it for you when needed."""
    if MARKER_VARIABLE in os.environ:
        # Started by some run's child. Only a new image clears what other processes see of the
        # environment, and recovery would take a marked daemon for that run's orphan.
        del os.environ[MARKER_VARIABLE]
        os.execv(sys.executable, sys.orig_argv)
    # structlog loads rich, if it can, for a console that the daemon does not have.
    # Without it the daemon is 3 MB smaller, and its imports take 5% less time.
    sys.modules["rich"] = None  # type: ignore[assignment]
    # What is imported lives for good. Not to search it for garbage spares 8% of the imports' time,
    # and a pause of 50 ms in each full collection.
    gc.disable()
    from minerd.app.foreground import run

    gc.freeze()
    gc.enable()
    run(announce=announce, service=service)


if __name__ == "__main__":
    main()
