"""`miner demo`."""

import os
import site
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import cast

import click

from minerd_client._connection import Connection
from minerd_client.cli.daemon import stop_daemon
from minerd_client.cli.finding_text import wrapped
from minerd_client.cli.mine import mine, run_job
from minerd_client.cli.options import OptionValues
from minerd_client.cli.output import MinerCommand, tell
from minerd_client.demo import write_history
from minerd_protocol._known import HARNESS_VARIABLES
from minerd_protocol._wording.offer_text import WHAT_A_MODEL_ADDS
from minerd_protocol.errors import DaemonUnavailable

# Variables that start like this could lead to the user's own state or history.
_LEADING_HOME = "MINERD_", *HARNESS_VARIABLES


@click.command(cls=MinerCommand)
def demo() -> None:
    """Mine a synthetic sample history, touching nothing of yours."""
    kept = Path(tempfile.mkdtemp(prefix="minerd-demo-"))
    write_history(kept / "history")
    tell([f"Mining a synthetic history, written to {kept / 'history'}"])
    # The home is not in TMPDIR, which can be too deep for a socket's path.
    with tempfile.TemporaryDirectory(prefix="minerd-", dir="/tmp") as home:
        environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(_LEADING_HOME)},
            "HOME": home,
            # Python finds a `pip install --user` of minerd through the real home.
            "PYTHONUSERBASE": site.getuserbase(),
            "MINERD_HOME": home,
            "PI_CODING_AGENT_SESSION_DIR": str(kept / "history"),
        }
        arguments = ["--all-projects", "--yes", "--workdir", str(kept), "--name", "synthetic-demo"]
        try:
            with Connection(environment, home) as connection:
                given = cast(OptionValues, mine.make_context("mine", arguments).params)
                run_job(connection, given, offering=False)
        finally:
            with suppress(DaemonUnavailable):
                stop_daemon(environment)
    tell(
        [
            "",
            *wrapped(WHAT_A_MODEL_ADDS, 0),
            "Now try your own: run `miner mine` in a project's folder.",
        ]
    )
