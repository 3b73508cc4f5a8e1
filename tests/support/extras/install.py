"""Adds a harness and a consumer to the tables of a daemon and its workers, one line for each."""

from minerd.harnesses import table
from support.extras.jotter.harness import HARNESS

table.HARNESSES += (HARNESS,)

# These import the table, so they follow its change.
from minerd.app.consumers import CONSUMERS  # noqa: E402
from support.extras.line_log import LineLog  # noqa: E402

CONSUMERS.append(LineLog)
