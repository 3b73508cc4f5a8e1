"""One module for each family of methods. Importing the package registers them all."""

from minerd.api.handlers import (
    agent,
    daemon,
    followup,
    project,
    research,
    run,
    share,
    source,
    stats,
    task,
    tool,
)

__all__ = [
    "agent",
    "daemon",
    "followup",
    "project",
    "research",
    "run",
    "share",
    "source",
    "stats",
    "task",
    "tool",
]
