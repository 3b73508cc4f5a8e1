"""The `command` analyst: a program that the user names."""

from pathlib import Path
from typing import Self

from anyio.to_thread import run_sync

from minerd.analysts.model.analyst import ModelAnalyst
from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.llm.command import CommandModel
from minerd_protocol.run import AnalystChoice


class CommandAnalyst(ModelAnalyst):
    name = "command"
    description = "snippets go to a command that you name"
    takes = frozenset({"command"})

    @classmethod
    async def create(
        cls, choice: AnalystChoice, caller: Caller, settings: SettingsFile, state: Path
    ) -> Self:
        command = choice.command or settings.current.command
        return cls(choice, await run_sync(CommandModel, command, caller, settings.current))
