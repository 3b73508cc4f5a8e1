"""What minerd needs of a language model, and what one call to it can come to."""

import re
from dataclasses import dataclass, field
from typing import Literal, Protocol

from minerd.cut.redact import redact
from minerd.cut.text import clean, shorten
from minerd.harnesses.provider_errors import classify
from minerd.llm.usage import usage_of
from minerd.processes.children import ChildMarker
from minerd.processes.oneshot import ChildResult
from minerd_protocol._remedies import by_host, option, remedy
from minerd_protocol.run import Usage

LIST_MODELS = by_host(terminal="`pi --list-models`", tools="Pi's /model")
# again: another try may work. wait: after a pause. skip: not for this task. stop: not for any.
NextStep = Literal["again", "wait", "skip", "stop"]

_NEXT_STEPS: dict[str, tuple[NextStep, str]] = {
    "rate limit": ("wait", remedy("Try again later, or with a lower {}.", option("concurrency"))),
    "overloaded": ("wait", "Try again later, or with another model."),
    "authentication": ("stop", "Log in again (in Pi: /login), or set the provider's API key."),
    "billing": ("stop", "Add credit with the provider, or choose another model."),
    "unknown model": (
        "stop",
        remedy("Choose another {}; {} lists Pi's.", option("model"), LIST_MODELS),
    ),
    "context overflow": (
        "skip",
        remedy("Choose a larger model, or start anew with fewer {}.", option("task-tokens")),
    ),
}


@dataclass
class CallFailure:
    next_step: NextStep
    message: str
    hint: str = ""

    @classmethod
    def of(cls, what: str, said: str) -> "CallFailure":
        """`said` is an error text, whose end tells the most."""
        cause = classify(said[-1000:]).cause
        if "request too large" in said.lower():  # Over a limit that no wait will lift.
            cause = "context overflow"
        elif cause == "authentication" and re.search(r": permission denied\W*$", said, re.I):
            cause = "other"  # A file's, not a provider's.
        next_step, hint = _NEXT_STEPS.get(cause, ("again", ""))
        detail = " ".join(shorten(redact(clean(said)), 400).split())
        return cls(
            next_step, f"{what}{f' ({cause})' if hint else ''}{': ' * bool(detail)}{detail}", hint
        )


@dataclass
class Reply:
    text: str = ""
    failure: CallFailure | None = None
    model: str | None = None  # The one that answered, where that is known.
    usage: Usage = field(default_factory=lambda: usage_of(calls=1))


@dataclass(frozen=True)
class Prices:
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class LanguageModel(Protocol):
    model: str  # The name that people see.
    identity: str  # All that makes its answers differ from another's.
    prices: Prices | None
    prompt_tokens: int | None  # The most that leave room for an answer.
    answer_tokens: int | None  # The most that it writes.
    task_tokens: int | None  # The most that also leave room to have an answer mended.

    async def ask(self, prompt: str, child_marker: ChildMarker | None) -> Reply: ...


def process_failure(name: str, result: ChildResult, silence_seconds: float) -> CallFailure | None:
    if result.how == "silent":
        message = f"{name} said nothing for {silence_seconds:g} seconds"
        return CallFailure("again", message, "If it needs longer, raise analyst_silence_seconds.")
    if result.how == "refused":
        return CallFailure("again", f"{name} wrote more than max_output_bytes allows")
    if result.status:
        return CallFailure.of(f"{name} exited with status {result.status}", result.complaint)
    if not result.all_read:
        return CallFailure("again", f"{name} exited before it had read the whole prompt")
    return None
