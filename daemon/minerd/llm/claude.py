"""A model through Claude Code: one tool-less child for each question."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.prices import PriceList
from minerd.base.settings import Settings, SettingsFile
from minerd.llm import claude_child
from minerd.llm.child import (
    PROBE_BYTES,
    prepare_files,
    probing,
    system_prompt,
    valid_text,
    within_limits,
)
from minerd.llm.failures import CallFailure, Program, answer_failure, cut_off, process_failure
from minerd.llm.reply import LanguageModel, Reply
from minerd.llm.usage import at_list_prices, total, usage_of
from minerd.processes.children import ChildMarker
from minerd.processes.oneshot import Launch, run_once
from minerd_protocol._remedies import option, remedy
from minerd_protocol.errors import AnalystUnavailable
from minerd_protocol.run import Terms, Usage

TESTED_VERSION = "2.1.358"
CLAUDE_CODE = Program(
    "Claude Code",
    login="Run `claude auth login`, or set ANTHROPIC_API_KEY.",
    models=remedy("Choose another {}, such as sonnet or haiku.", option("model")),
    version=f"minerd is tested with Claude Code {TESTED_VERSION}. If yours is older, run "
    "`claude update`. If it is newer, update minerd or choose another analyst.",
)

_INSTALL_HINT = "Install it with `npm install -g @anthropic-ai/claude-code`."
# Claude Code tells these only with an answer. None of its models has less.
_WINDOW, _ANSWER_TOKENS = 200_000, 32_000
_SELLERS = {"bedrock": "aws/", "vertex": "google/"}
_CAUSES = {
    "authentication_failed": "authentication",
    "billing_error": "billing",
    "model_not_found": "unknown model",
    "rate_limit": "rate limit",
    "usage_limit": "usage limit",
}


class ClaudeModel(LanguageModel):
    def __init__(
        self, command: list[str], launch: Launch, told: dict[str, Any], settings: Settings
    ) -> None:
        """Blocks. `told` has its responses to the probe."""
        account, context = told["initialize"]["account"], told["get_context_usage"]
        self.model = context["model"]
        effort = told.get("get_settings", {}).get("applied", {}).get("effort")
        self.identity = f"claude {self.model}:{effort}\n{system_prompt()}"
        self._seller = _SELLERS.get(account.get("apiProvider"), "")
        self._list = PriceList(settings.prices)
        self.prices = self._list.ordinary(self._seller + self.model)
        self.terms = Terms(subscription=bool(account.get("subscriptionType")))
        self.set_window(context.get("maxTokens") or _WINDOW, _ANSWER_TOKENS)
        # It has the prices of the models that its aliases stand for, however new they are.
        self._has_alias = any(
            each.get("resolvedModel") == self.model != each["value"]
            for each in told["initialize"].get("models", ())
        )
        self._command = [*command, "--include-partial-messages", "--model", self.model]
        self._launch = launch
        self._limit = settings.max_output_bytes

    @classmethod
    async def probe(
        cls, wanted: str | None, caller: Caller, settings_file: SettingsFile, state_folder: Path
    ) -> Self:
        """Asks Claude Code for its model and its login, which makes no request to any model."""
        if (program := await run_sync(caller.find_program, "claude")) is None:
            raise AnalystUnavailable("claude is not on your PATH.", _INSTALL_HINT)
        settings, folder = settings_file.current, state_folder / "claude-child"
        await run_sync(prepare_files, folder, {})
        command, events = claude_child.toolless(program), claude_child.Events(PROBE_BYTES)
        asking = [*command, "--input-format", "stream-json", *[f"--model={wanted}"] * bool(wanted)]
        launch = probing(claude_child.environment(caller), folder)
        result = await run_once(asking, claude_child.QUESTIONS, launch, events.take)
        told = events.responses
        account = told.get("initialize", {}).get("account")
        if account is None or "model" not in told.get("get_context_usage", {}):
            failure = process_failure(CLAUDE_CODE, result, launch)
            if failure and failure.next_step == "stop":
                raise AnalystUnavailable(failure.message, failure.hint)
            raise AnalystUnavailable(
                failure.message if failure else "Claude Code did not say which model it would use.",
                f"Check that `claude` starts. {CLAUDE_CODE.version}",
            )
        if account.get("tokenSource") == "none" and not account.get("apiKeySource"):
            raise AnalystUnavailable("Claude Code is not logged in.", CLAUDE_CODE.login)
        launch = within_limits(launch, settings)
        return await run_sync(cls, command, launch, told, settings)

    def tells_cost(self) -> bool:
        return self._has_alias or self.prices is not None

    async def ask(self, prompt: str, child_marker: ChildMarker | None) -> Reply:
        # One line holds the answer, in JSON, where a character can take six bytes.
        events = claude_child.Events(6 * self._limit + PROBE_BYTES)
        result = await run_once(
            self._command, prompt, replace(self._launch, child_marker=child_marker), events.take
        )
        end = events.result
        text = valid_text(str(end.get("result") or ""))
        reply = Reply(model=events.model, usage=await run_sync(self._usage, end))
        if events.cut_off:
            reply.text, reply.failure = text, cut_off()
        elif end.get("stop_reason") == "refusal":
            reply.failure = CallFailure("skip", "The model declined the task", CLAUDE_CODE.models)
        elif end.get("is_error"):
            said = text or " ".join(map(str, end.get("errors") or ()))
            cause = _CAUSES.get(events.error or "")
            reply.failure = CallFailure.of(CLAUDE_CODE, "Claude Code failed", said, prompt, cause)
        else:
            whole = bool(end) and not events.continued
            reply.text = text
            reply.failure = process_failure(
                CLAUDE_CODE, result, self._launch, prompt
            ) or answer_failure(CLAUDE_CODE.name, text, self._limit, whole=whole)
        return reply

    def _usage(self, end: dict[str, Any]) -> Usage:
        """Blocks."""
        usages = [usage_of(calls=1)]
        for model, used in (end.get("modelUsage") or {}).items():
            tokens = {
                "input": used.get("inputTokens", 0),
                "output": used.get("outputTokens", 0),
                "cache_read": used.get("cacheReadInputTokens", 0),
                "cache_write": used.get("cacheCreationInputTokens", 0),
            }
            cost = used.get("costUSD")
            # For a model that it does not know, it charges another's prices.
            if cost is None or used.get("costBasis") == "unknown":
                cost = self._list.cost(self._seller + model, **tokens)
            usages.append(at_list_prices(cost, **tokens))
        return total(usages)
