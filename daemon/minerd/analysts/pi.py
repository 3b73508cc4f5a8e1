"""The `pi` analyst: the user's own model, through Pi."""

from pathlib import Path
from typing import Self

from minerd.analysts.model.analyst import ModelAnalyst
from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.llm.pi import PiModel
from minerd_protocol.errors import InvalidParams
from minerd_protocol.run import AnalystChoice


class PiAnalyst(ModelAnalyst):
    name = "pi"
    description = "snippets go to your Pi model; you see the cost first"
    takes = frozenset({"model", "max_cost"})

    @classmethod
    def is_available(cls, caller: Caller) -> bool:
        return caller.find_program("pi") is not None

    @classmethod
    async def create(
        cls, choice: AnalystChoice, caller: Caller, settings: SettingsFile, state: Path
    ) -> Self:
        llm = await PiModel.probe(choice.model or settings.current.model, caller, settings, state)
        if choice.max_cost is not None and llm.prices is None:
            message = f"Pi knows no prices for {llm.model}, so a cost limit cannot be kept."
            raise InvalidParams(message, "Leave it out, or add the prices to Pi's models.json.")
        return cls(choice, llm)
