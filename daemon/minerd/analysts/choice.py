"""Settles who does a run's tasks. Permission and limits are given afresh each time."""

from dataclasses import dataclass
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.cut.finished import Cut
from minerd.llm.command import CommandAnalyst
from minerd.llm.pi import PiAnalyst
from minerd.llm.reply import Analyst
from minerd.runs.record import RunRecord
from minerd.tasks.prompts import instruction_tokens
from minerd_protocol import base
from minerd_protocol.errors import AnalystUnavailable, InvalidParams
from minerd_protocol.run import MIN_TASK_TOKENS, AnalystChoice, AnalystOffer


@dataclass(frozen=True)
class Chosen:
    name: base.Analyst
    choice: AnalystChoice
    # For `pi` and `command`. It has the caller's environment, which is why it is never stored.
    model: Analyst | None

    def apply(self, record: RunRecord) -> RunRecord:
        options = {
            "delegates": bool(self.choice.delegates),
            "model": self.model.model if self.name == "pi" and self.model else None,
            "command": self.model.model if self.name == "command" and self.model else None,
            "max_cost": self.choice.max_cost,
        }
        return record.model_copy(
            update={
                "analyst": self.name,
                "options": record.options.model_copy(update=options),
                "awaits_approval": bool(self.model and self.choice.ask_approval),
                "estimate": None,
            }
        )

    def fit(self, task_tokens: int) -> int:
        """The size of task that this analyst can take."""
        if self.model is None or self.model.task_tokens is None:
            return task_tokens
        if self.model.task_tokens < MIN_TASK_TOKENS:
            message = f"The context window of {self.model.model} is too small for any task."
            raise AnalystUnavailable(message, "Choose a larger --model.")
        return min(task_tokens, self.model.task_tokens)

    def check_fits(self, cut: Cut, goal: str | None) -> None:
        largest = max((task.tokens for task in cut.tasks), default=0) + instruction_tokens(goal)
        if self.model and self.model.prompt_tokens and largest > self.model.prompt_tokens:
            raise AnalystUnavailable(
                f"{self.model.model} is too small for this cut: its context window leaves "
                f"{self.model.prompt_tokens:,} tokens for a task, and the largest has {largest:,}.",
                "Choose a larger --model, or start a new run, which is cut to fit.",
            )


@dataclass
class Analysts:
    settings: SettingsFile
    state: Path

    async def offer(self, caller: Caller) -> AnalystOffer:
        settings = self.settings.current
        available: list[base.Analyst] = ["signals", "command"]
        if await run_sync(caller.find_program, "pi"):
            available.insert(1, "pi")
        return AnalystOffer(
            available=available,
            configured=settings.analyst,
            command=settings.command,
            concurrency=settings.concurrency,
        )

    async def choose(self, choice: AnalystChoice, caller: Caller) -> Chosen:
        """Raises before anything is written or sent if the analyst cannot work."""
        self.settings.check()
        settings = self.settings.current
        name = choice.analyst or settings.analyst or "signals"
        for flag, given, owner in (
            ("--model", choice.model, "pi"),
            ("--max-cost", choice.max_cost, "pi"),
            ("--command", choice.command, "command"),
            ("--delegates", choice.delegates or None, "coordinator"),
        ):
            if given is not None and name != owner:
                message = f"{flag} is for the {owner} analyst, and this run's is {name}."
                raise InvalidParams(message, f"Add --analyst {owner}, or leave out {flag}.")
        model: Analyst | None = None
        if name == "command":
            command = choice.command or settings.command
            model = await run_sync(CommandAnalyst, command, caller, settings)
        elif name == "pi":
            in_config = Caller(self.settings.path.parent, caller.environment)
            extensions = [in_config.path(path) for path in settings.pi_extensions]
            wanted, folder = choice.model or settings.model, self.state / "pi-child"
            model = await PiAnalyst.probe(wanted, caller, settings, folder, extensions)
            if choice.max_cost is not None and model.prices is None:
                message = f"Pi knows no prices for {model.model}, so --max-cost cannot be kept."
                raise InvalidParams(message, "Leave it out, or add the prices to Pi's models.json.")
        return Chosen(name, choice, model)
