"""One module for each family of methods. Importing the package registers them all."""

from minerd.rpc.handlers import agent, daemon, project, run, source, task, tool

__all__ = ["agent", "daemon", "project", "run", "source", "task", "tool"]
