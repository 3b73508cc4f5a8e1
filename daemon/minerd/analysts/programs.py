"""The analysts `pi`, `claude` and `codex`: the user's own model, through their coding agent."""

from pathlib import Path
from typing import ClassVar, Self

from minerd.analysts.model.analyst import ModelAnalyst
from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.llm.claude import ClaudeModel
from minerd.llm.codex import CodexModel
from minerd.llm.pi import PiModel
from minerd_protocol._remedies import option, remedy
from minerd_protocol.errors import InvalidParams
from minerd_protocol.run import AnalystChoice


class ProgramAnalyst(ModelAnalyst):
    """Its name is also that of its program."""

    takes = frozenset({"model", "max_cost"})
    takes_standing_goal = True
    model_type: ClassVar[type[PiModel | ClaudeModel | CodexModel]]
    for_prices: ClassVar[str] = remedy(
        "give them under [prices] in config.toml, or choose another {}", option("model")
    )

    @classmethod
    def is_available(cls, caller: Caller) -> bool:
        return caller.find_program(cls.name) is not None

    @classmethod
    async def create(
        cls, choice: AnalystChoice, caller: Caller, settings: SettingsFile, state: Path
    ) -> Self:
        wanted = choice.model or settings.current.model_of(cls.name)
        llm = await cls.model_type.probe(wanted, caller, settings, state)
        if choice.max_cost is not None and not llm.tells_cost():
            message = f"There are no prices for {llm.model}, so a cost limit cannot be kept."
            raise InvalidParams(message, remedy("Leave it out, or {}.", cls.for_prices))
        return cls(choice, llm)


class PiAnalyst(ProgramAnalyst):
    name = "pi"
    description = "snippets go to your Pi model"
    harness = "pi"
    takes_standing_goal = False  # Scripts rely on its defaults from the first release.
    model_type = PiModel
    for_prices = "give them under [prices] in config.toml, or in Pi's models.json"


class ClaudeAnalyst(ProgramAnalyst):
    name = "claude"
    description = "snippets go to your Claude Code model"
    harness = "claude-code"
    model_type = ClaudeModel


class CodexAnalyst(ProgramAnalyst):
    name = "codex"
    description = "snippets go to your Codex model"
    harness = "codex"
    model_type = CodexModel
