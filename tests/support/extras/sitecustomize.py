"""Adds a harness and a consumer to the tables of a daemon and its workers, one line for each."""

import sys

from jotter.harness import HARNESS

from minerd.harnesses import table

table.HARNESSES += (HARNESS,)

if sys.orig_argv[-1] != "minerd.app.worker":
    from line_log import LineLog

    from minerd.app.consumers import CONSUMERS

    CONSUMERS.append(LineLog)
