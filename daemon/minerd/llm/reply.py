"""What a model analyst is, and what one call to it can come to."""

import re
from dataclasses import dataclass, field
from typing import Literal, Protocol

from minerd.cut.redact import redact
from minerd.cut.text import clean, shorten
from minerd.harnesses.provider_errors import classify
from minerd.llm.usage import Spent
from minerd.processes.children import ChildMarker
from minerd.processes.oneshot import Ending

# again: another try may work. wait: after a pause. skip: not for this task. stop: not for any.
Remedy = Literal["again", "wait", "skip", "stop"]

_REMEDIES: dict[str, tuple[Remedy, str]] = {
    "rate limit": ("wait", "Try again later, or with a lower --concurrency."),
    "overloaded": ("wait", "Try again later, or with another model."),
    "authentication": ("stop", "Log in again (in Pi: /login), or set the provider's API key."),
    "billing": ("stop", "Add credit with the provider, or choose another model."),
    "unknown model": ("stop", "Choose another --model; `pi --list-models` lists Pi's."),
    "context overflow": (
        "skip",
        "Choose a larger model, or start anew with fewer --task-tokens.",
    ),
}


@dataclass
class CallFailure:
    remedy: Remedy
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
        remedy, hint = _REMEDIES.get(cause, ("again", ""))
        detail = " ".join(shorten(redact(clean(said)), 400).split())
        return cls(
            remedy, f"{what}{f' ({cause})' if hint else ''}{': ' * bool(detail)}{detail}", hint
        )


@dataclass
class Reply:
    text: str = ""
    failure: CallFailure | None = None
    model: str | None = None  # The one that answered, where that is known.
    spent: Spent = field(default_factory=Spent)


@dataclass(frozen=True)
class Prices:
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Analyst(Protocol):
    name: str
    model: str  # For people.
    identity: str  # All that makes its answers differ from another's.
    prices: Prices | None
    prompt_tokens: int | None  # The most that leave room for an answer.
    answer_tokens: int | None  # The most that it writes.
    task_tokens: int | None  # The most that also leave room to have an answer mended.

    async def ask(self, prompt: str, child_marker: ChildMarker) -> Reply: ...


def process_failure(name: str, ending: Ending, silence_seconds: float) -> CallFailure | None:
    if ending.how == "silent":
        message = f"{name} said nothing for {silence_seconds:g} seconds"
        return CallFailure("again", message, "If it needs longer, raise analyst_silence_seconds.")
    if ending.how == "refused":
        return CallFailure("again", f"{name} wrote more than max_output_bytes allows")
    if ending.status:
        return CallFailure.of(f"{name} exited with status {ending.status}", ending.complaint)
    if not ending.all_read:
        return CallFailure("again", f"{name} exited before it had read the whole prompt")
    return None
