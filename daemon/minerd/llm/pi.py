"""A model through Pi: one tool-less child, and so one request, for each question."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.prices import PriceList, Prices
from minerd.base.settings import Settings, SettingsFile
from minerd.harnesses.provider_errors import classify
from minerd.llm import pi_child
from minerd.llm.child import (
    PROBE_BYTES,
    environment_for,
    probing,
    system_prompt,
    within_limits,
)
from minerd.llm.failures import CallFailure, Program, answer_failure, cut_off, process_failure
from minerd.llm.reply import LanguageModel, Reply
from minerd.llm.usage import at_list_prices, total, usage_of
from minerd.processes.children import ChildMarker
from minerd.processes.oneshot import Launch, run_once
from minerd_protocol._remedies import by_host, option, remedy
from minerd_protocol.errors import AnalystUnavailable
from minerd_protocol.run import Usage

INSTALL_HINT = "Install it with `npm install -g @earendil-works/pi-coding-agent`."
_LIST_MODELS = by_host(terminal="`pi --list-models`", tools="Pi's /model")
PI = Program(
    "Pi",
    login="Log in again (in Pi: /login), or set the provider's API key.",
    models=remedy("Choose another {}; {} lists Pi's.", option("model"), _LIST_MODELS),
)

_QUESTIONS = '{"type":"get_state"}\n{"type":"get_available_models"}\n'
_MODEL_HINT = remedy(
    "{} lists the models that you are logged in to; name one with {}. "
    "If an extension supplies the provider, add its path to pi_extensions in config.toml.",
    _LIST_MODELS,
    option("model"),
)


class PiModel(LanguageModel):
    def __init__(
        self, command: list[str], launch: Launch, state: dict[str, Any], settings: Settings
    ) -> None:
        """Blocks."""
        model, thinking = state["model"], state.get("thinkingLevel", "off")
        self.model = _name(model)
        self.identity = f"{self.model}:{thinking}\n{system_prompt()}"
        cost = model.get("cost", {})
        prices = Prices(cost.get("input", 0), cost.get("output", 0))
        # Pi has zeros for a price that it does not know.
        self._list = None if prices.input or prices.output else PriceList(settings.prices)
        self.prices = self._list.ordinary(self.model) if self._list else prices
        self.set_window(model["contextWindow"], model["maxTokens"])
        self._command = [*command, "--print", "--mode", "json", "--model", self.model]
        self._command += ["--thinking", thinking]
        self._launch = launch
        self._limit = settings.max_output_bytes

    @classmethod
    async def probe(
        cls,
        wanted: str | None,
        caller: Caller,
        settings_file: SettingsFile,
        state_folder: Path,
        preferred: str | None = None,
    ) -> "PiModel":
        """Asks Pi which model it would use, which makes no request to any model.

        With none `wanted`, the id `preferred` comes before Pi's default if any provider has it.
        """
        if (program := await run_sync(caller.find_program, "pi")) is None:
            raise AnalystUnavailable("pi is not on your PATH.", INSTALL_HINT)
        settings, folder = settings_file.current, state_folder / "pi-child"
        extensions = settings_file.pi_extensions(caller)
        await run_sync(pi_child.prepare_folder, folder, system_prompt())
        # The child starts in another folder, where a relative path would lead elsewhere.
        environment = environment_for(caller, "PI_CODING_AGENT_DIR")
        launch = probing(environment, folder)
        for loaded in ([pi_child.LOCAL_EXTENSION, *extensions], extensions):
            command, events = pi_child.toolless(program, loaded), pi_child.Events(PROBE_BYTES)
            asking = [*command, "--mode", "rpc", *(["--model", wanted] if wanted else [])]
            result = await run_once(asking, _QUESTIONS, launch, events.take)
            # Before version 0.99, Pi takes that name for a missing file.
            if events.responses or pi_child.LOCAL_EXTENSION not in result.complaint:
                break
        state = events.responses.get("get_state")
        if state is None or "get_available_models" not in events.responses:
            if wanted and classify(result.complaint).cause == "unknown model":
                raise AnalystUnavailable(f"Pi cannot use {wanted}.", _MODEL_HINT)
            failure = CallFailure.of(
                PI, "Pi did not say which model it would use", result.complaint
            )
            raise AnalystUnavailable(
                failure.message, remedy("{} Pi needs Node 22.19 or newer.", _MODEL_HINT)
            )
        models = events.responses["get_available_models"]["models"]
        available = {_name(model) for model in models}
        if not available:
            raise AnalystUnavailable(
                "Pi has no model to use.", "Start `pi` and log in with /login."
            )
        # Pi makes up a model for an unknown id, and quietly replaces a default that is missing.
        expected = None if wanted else await run_sync(pi_child.default_model, caller)
        if not wanted and (found := _find(preferred, models, state.get("model") or {})):
            state, expected = {"model": found}, None
        chosen = _name(state.get("model") or {})
        if chosen not in available or expected not in (None, chosen):
            raise AnalystUnavailable(f"Pi cannot use {wanted or expected or chosen}.", _MODEL_HINT)
        launch = within_limits(launch, settings)
        return await run_sync(cls, command, launch, state, settings)

    async def ask(self, prompt: str, child_marker: ChildMarker | None) -> Reply:
        # One line echoes the prompt and the answer, in JSON, where a character can take six bytes.
        events = pi_child.Events(6 * (len(prompt) + self._limit))
        result = await run_once(
            self._command, prompt, replace(self._launch, child_marker=child_marker), events.take
        )
        answer = events.last
        reply = Reply(
            "".join(events.texts),
            model=events.model,
            usage=await run_sync(self._usage, events.answers),
        )
        if events.compacted:
            reply.failure = CallFailure(
                "skip",
                "Pi began to compact the prompt",
                remedy("Choose a larger {}.", option("model")),
            )
        elif answer.get("stopReason") == "error":
            reply.failure = CallFailure.of(
                PI, "The provider failed", str(answer.get("errorMessage", "")), prompt
            )
        elif failure := process_failure(PI, result, self._launch, prompt):
            reply.failure = failure
        elif answer.get("stopReason") == "length":
            reply.failure = cut_off()
        else:
            whole = answer.get("stopReason") == "stop" and events.settled
            reply.failure = answer_failure(PI.name, reply.text, self._limit, whole=whole)
        return reply

    def _usage(self, answers: Iterable[dict[str, Any]]) -> Usage:
        """Blocks."""
        if not (self._list and self.prices):
            return usage_of_answers(answers, calls=1)
        usages = [usage_of(calls=1)]
        for answer in answers:
            used = _usage(answer.get("usage", {}))
            tokens = used.model_dump(
                include={"input", "output", "cache_read", "cache_write"}, by_alias=False
            )
            usages.append(at_list_prices(self._list.cost(self.model, **tokens), **tokens))
        return total(usages)


def _name(model: dict[str, Any]) -> str:
    return f"{model.get('provider')}/{model.get('id')}"


def _find(
    id: str | None, models: list[dict[str, Any]], default: dict[str, Any]
) -> dict[str, Any] | None:
    """Resellers write `maker/name-4.5` for `name-4-5`. The default's provider comes first."""
    same = [each for each in models if each["id"].rpartition("/")[2].replace(".", "-") == id]
    return min(same, key=lambda each: each["provider"] != default.get("provider"), default=None)


def usage_of_answers(answers: Iterable[dict[str, Any]], calls: int) -> Usage:
    """The tokens and the cost of Pi's answers."""
    return total([usage_of(calls=calls), *(_usage(answer.get("usage", {})) for answer in answers)])


def _usage(usage: dict[str, Any]) -> Usage:
    # Some providers report negative counts.
    return usage_of(
        input=max(0, usage.get("input", 0)),
        output=max(0, usage.get("output", 0)),
        cache_read=max(0, usage.get("cacheRead", 0)),
        cache_write=max(0, usage.get("cacheWrite", 0)),
        cost=max(0, usage.get("cost", {}).get("total", 0)),
    )
