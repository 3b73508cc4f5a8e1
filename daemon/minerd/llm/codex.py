"""A model through Codex: one tool-less child for each question."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from anyio.to_thread import run_sync

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.prices import PriceList
from minerd.base.settings import Settings, SettingsFile
from minerd.llm import codex_child
from minerd.llm.child import (
    PROBE_BYTES,
    SYSTEM_PROMPT,
    prepare_files,
    probing,
    system_prompt,
    valid_text,
    within_limits,
)
from minerd.llm.failures import CallFailure, Program, answer_failure, cut_off, process_failure
from minerd.llm.reply import LanguageModel, Reply
from minerd.llm.usage import at_list_prices, usage_of
from minerd.processes.children import ChildMarker
from minerd.processes.oneshot import ChildResult, Launch, run_once
from minerd_protocol._remedies import option, remedy
from minerd_protocol.errors import AnalystUnavailable
from minerd_protocol.run import Terms, Usage

TESTED_VERSION = "0.177.3"
CODEX = Program(
    "Codex",
    login="Run `codex login`, or set your provider's API key.",
    models=remedy("Choose another {}; /model in Codex lists them.", option("model")),
    version=f"minerd is tested with Codex {TESTED_VERSION}. If yours is older, update it. "
    "If it is newer, update minerd or choose another analyst.",
)

_INSTALL_HINT = "Install it with `npm install -g @openai/codex`."
# Codex refuses a prompt of more than 1,048,576 characters, whatever the model takes.
_LARGEST_WINDOW = 250_000
_ANSWER_TOKENS = 32_000
# `codex exec` takes a login from these, though the app server reports none.
_LOGIN_VARIABLES = ("CODEX_API_KEY", "CODEX_ACCESS_TOKEN")
# Codex's own words for what a provider's would tell.
_CAUSES = {
    "billing": r"^Quota exceeded\. Check your plan|^To use Codex with your ChatGPT plan",
    "authentication": r"^Missing environment variable|token could not be refreshed",
}


@dataclass
class _Setup:
    """What Codex tells of itself and its user, with no request to any model."""

    command: list[str]
    launch: Launch
    told: dict[str, Any]
    models: list[dict[str, Any]]


class CodexModel(LanguageModel):
    def __init__(
        self, wanted: str | None, setup: _Setup, caller: Caller, settings: Settings
    ) -> None:
        """Blocks."""
        config, login = setup.told["config/read"]["config"], setup.told.get("account/read", {})
        from_variable = any(map(caller.environment.get, _LOGIN_VARIABLES))
        if login.get("requiresOpenaiAuth") and not login.get("account") and not from_variable:
            raise AnalystUnavailable("Codex is not logged in.", CODEX.login)
        defaults = (each["model"] for each in setup.told["model/list"]["data"] if each["isDefault"])
        if not (model := wanted or config.get("model") or next(defaults, None)):
            raise AnalystUnavailable("Codex has no default model.", CODEX.models)
        self.model = model
        added = codex_child.user_instructions(caller)
        self.identity = "\n".join(
            [
                f"codex {config.get('model_provider')} {model}",
                str(config.get("model_reasoning_effort")),
                *map(disk.digest, added.values()),
                system_prompt(),
            ]
        )
        self._list = PriceList(settings.prices)
        self.prices = self._list.ordinary(model)
        by_chatgpt = (login.get("account") or {}).get("type") == "chatgpt" and not from_variable
        self.terms = Terms(subscription=by_chatgpt, also_sent=list(map(str, added)))
        if window := config.get("model_context_window") or _window(model, setup.models):
            self.set_window(min(window, _LARGEST_WINDOW), _ANSWER_TOKENS)
        # Each home has its own catalog, and runs with two of them may overlap.
        name = f"models-{disk.digest(bytes(codex_child.home(caller)))[-12:]}.json"
        prepare_files(setup.launch.cwd, {name: codex_child.toolless_catalog(setup.models)})
        personal = codex_child.personal_options(setup.told, setup.launch.cwd / name)
        program, *general = setup.command
        self._command = [program, *codex_child.EXEC, *general, *personal, f"--model={model}", "-"]
        self._launch = within_limits(setup.launch, settings)
        self._limit = settings.max_output_bytes

    @classmethod
    async def probe(
        cls, wanted: str | None, caller: Caller, settings_file: SettingsFile, state_folder: Path
    ) -> Self:
        if (program := await run_sync(caller.find_program, "codex")) is None:
            raise AnalystUnavailable("codex is not on your PATH.", _INSTALL_HINT)
        folder = state_folder / "codex-child"
        await run_sync(prepare_files, folder, {SYSTEM_PROMPT: system_prompt().encode()})
        launch = probing(codex_child.environment(caller), folder)
        try:
            setup = await _ask_setup(program, launch)
            return await run_sync(cls, wanted, setup, caller, settings_file.current)
        except (ValueError, KeyError, TypeError):
            message = "This version of Codex describes itself in a way that minerd does not know."
            raise AnalystUnavailable(message, CODEX.version) from None

    async def ask(self, prompt: str, child_marker: ChildMarker | None) -> Reply:
        # One line holds the answer, in JSON, where a character can take six bytes.
        events = codex_child.Events(6 * self._limit + PROBE_BYTES)
        result = await run_once(
            self._command, prompt, replace(self._launch, child_marker=child_marker), events.take
        )
        reply = Reply(usage=await run_sync(self._usage, events))
        if events.error is None:
            reply.text = valid_text(events.text)
            reply.failure = _process_failure(result, self._launch, prompt) or answer_failure(
                CODEX.name, reply.text, self._limit, whole=events.usage is not None
            )
        elif events.error.endswith("reason: max_output_tokens"):
            reply.text, reply.failure = valid_text(events.text), cut_off()
        else:
            known = (cause for cause, words in _CAUSES.items() if re.search(words, events.error))
            cause = next(known, None)
            reply.failure = CallFailure.of(CODEX, "Codex failed", events.error, prompt, cause)
        return reply

    def _usage(self, events: codex_child.Events) -> Usage:
        """Blocks."""
        if (used := events.usage) is None:
            # Codex counts only a completed turn, though a provider charges for a broken one too.
            return usage_of(calls=1, unpriced=int(bool(events.text)))
        tokens = {
            "cache_read": used.get("cached_input_tokens", 0),
            "cache_write": used.get("cache_write_input_tokens", 0),
        }
        tokens["input"] = max(0, used.get("input_tokens", 0) - sum(tokens.values()))
        tokens["output"] = used.get("output_tokens", 0)
        # A provider that reports no tokens has not worked for nothing.
        cost = self._list.cost(self.model, **tokens) if any(tokens.values()) else None
        return at_list_prices(cost, calls=1, **tokens)


async def _ask_setup(program: str, launch: Launch) -> _Setup:
    features = await _output([program, "features", "list"], launch)
    command = [program, *codex_child.general_options(features, launch.cwd)]
    # This comes first and runs to its end, so that no exit can cut short a login's refresh.
    catalog = await _output([*command, "debug", "models"], launch)
    responses = codex_child.Responses(PROBE_BYTES)
    result = await run_once(
        [*command, "app-server"], codex_child.QUESTIONS, launch, responses.take, responses.complete
    )
    for method, error in responses.errors.items():
        # That one asks OpenAI about a ChatGPT login. If the fault lasts, the first call shows it.
        if method != "account/read":
            raise _unavailable(CallFailure.of(CODEX, f"Codex did not answer {method}", error))
    if not responses.complete() and (failure := _process_failure(result, launch)):
        raise _unavailable(failure)
    return _Setup(command, launch, responses.results, json.loads(catalog)["models"])


async def _output(command: list[str], launch: Launch) -> str:
    output = bytearray()

    def take(data: bytes) -> bool:
        output.extend(data)
        return len(output) <= PROBE_BYTES

    if failure := _process_failure(await run_once(command, "", launch, take), launch):
        raise _unavailable(failure)
    return output.decode(errors="replace")


def _process_failure(result: ChildResult, launch: Launch, prompt: str = "") -> CallFailure | None:
    """Its warnings are not why it failed."""
    errors = re.sub(rb"(?m)^WARNING: .*\n", b"", result.stderr)
    return process_failure(CODEX, replace(result, stderr=errors), launch, prompt)


def _unavailable(failure: CallFailure) -> AnalystUnavailable:
    hint = failure.hint if failure.next_step == "stop" else ""
    return AnalystUnavailable(failure.message, hint or f"Run `codex doctor`. {CODEX.version}")


def _window(model: str, models: list[dict[str, Any]]) -> int | None:
    """Codex takes the entry that is the longest start of the name, without any `maker/`."""
    names = model, model.rpartition("/")[2]
    alike = [each for each in models if any(name.startswith(each["slug"]) for name in names)]
    entry = max(alike, key=lambda each: len(each["slug"]), default={})
    share: int = entry.get("effective_context_window_percent", 100)
    return (entry.get("context_window") or 0) * share // 100 or None
