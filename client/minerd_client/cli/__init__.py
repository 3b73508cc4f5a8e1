"""The `miner` command. This package is private: only the command line itself is stable.

A command is a click command in any module here, and `make docs` lists it in `_commands.py`. Its
module is imported only when it runs. Commands speak plain dictionaries, typed by
`minerd_protocol._dicts`, since loading the models would triple the time that they take to start.
"""

import sys
from importlib import import_module
from typing import Any

import click

from minerd_client.cli._commands import COMMANDS
from minerd_client.cli.output import FAILED, complain, system_failures
from minerd_client.cli.sections import SECTIONS
from minerd_protocol import VERSION
from minerd_protocol.errors import SystemFailure


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, variable = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(module), variable)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        named = {name for names in SECTIONS.values() for name in names}
        others = tuple(name for name in COMMANDS if name not in named)
        width = max(map(len, COMMANDS))
        for title, names in (SECTIONS | {"More": others}).items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            rows = [(n.ljust(width), c.get_short_help_str(200)) for n, c in commands.items()]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def main(self, *args: Any, **keywords: Any) -> Any:
        """click prints help, the version and completions itself, before any command runs."""
        try:
            with system_failures():
                return super().main(*args, **keywords)
        except SystemFailure as error:
            complain(error.message, error.hint)
            sys.exit(FAILED)


@click.group("miner", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="miner")
def main() -> None:
    """Find out what you keep correcting in your coding-agent history.

    Start with `miner demo`, then run `miner mine` in a project.
    """
