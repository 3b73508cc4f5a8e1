"""The `miner` command. Each command's module is imported only when that command runs."""

from importlib import import_module

import click

from minerd_protocol import VERSION

_MODULES = {
    "demo": "demo",
    "mine": "mine",
    "prepare": "mine",
    "preview": "history",
    "projects": "history",
    "sources": "history",
    "runs": "runs",
    "show": "runs",
    "watch": "runs",
    "verify": "runs",
    "report": "report",
    "mark": "followup",
    "again": "followup",
    "compare": "followup",
    "stats": "stats",
    "share": "share",
    "research": "research",
    "cancel": "manage",
    "resume": "manage",
    "reuse": "manage",
    "delete": "manage",
    "repair": "manage",
    "task": "task",
    "finish": "task",
    "status": "status",
    "setup": "hosts",
    "mcp": "hosts",
    "doctor": "doctor",
    "service": "service",
    "daemon": "daemon",
    "completion": "completion",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(
            import_module(f"{__name__}.{_MODULES[cmd_name]}"), cmd_name
        )
        return command


@click.group("miner", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="miner")
def main() -> None:
    """Find out what you keep correcting in your coding-agent history.

    Start with `miner demo`, then run `miner mine` in a project.
    """
