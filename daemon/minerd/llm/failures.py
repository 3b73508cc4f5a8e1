"""Why a call to a model failed, whether to make it again, and what the user can do."""

import re
from dataclasses import dataclass
from typing import Literal

from minerd.cut.secrets.redact import redact
from minerd.cut.text import clean, shorten
from minerd.harnesses.provider_errors import classify
from minerd.llm.echoes import without_echoed_lines, without_echoed_phrases
from minerd.processes.oneshot import ChildResult, Launch
from minerd_protocol._remedies import option, remedy

# again: another try may work. wait: after a pause. skip: not for this task. stop: not for any.
NextStep = Literal["again", "wait", "skip", "stop"]

_CHARACTERS_READ = 1000
# A subscription's limit lifts after hours, so it is not waited out like a rate limit.
_USAGE_LIMIT = re.compile(
    r"(?:hit|reached) your .{0,30}(?:usage|hour|session|daily|weekly|monthly) limit"
    r"|usage.limit.(?:has been )?reached",
    re.I,
)
_REFUSED_OPTION = re.compile(
    r"^error\b.*(?:unknown (?:option|configuration field|feature flag)|unexpected argument"
    r"|unrecognized subcommand|argument .{0,40} is invalid|invalid value .{0,40} for).*",
    re.I | re.M,
)
_NEXT_STEPS: dict[str, tuple[NextStep, str]] = {
    "rate limit": ("wait", remedy("Try again later, or with a lower {}.", option("concurrency"))),
    "overloaded": ("wait", "Try again later, or with another model."),
    "usage limit": ("stop", "Go on once the limit has been reset, or with another analyst."),
    "billing": ("stop", "Add credit with the provider, or choose another model."),
    "context overflow": (
        "skip",
        remedy("Choose a larger model, or start anew with fewer {}.", option("task-tokens")),
    ),
}


@dataclass(frozen=True)
class Program:
    """The remedies that differ from one program to another."""

    name: str
    login: str = "Log in again, or set the provider's API key."
    models: str = "Choose another model."
    version: str = ""  # For one that refuses an option of minerd's.

    def next_step(self, cause: str) -> tuple[NextStep, str]:
        own = {"authentication": self.login, "unknown model": self.models}
        return ("stop", own[cause]) if cause in own else _NEXT_STEPS.get(cause, ("again", ""))


@dataclass
class CallFailure:
    next_step: NextStep
    message: str
    hint: str = ""

    @classmethod
    def of(
        cls, program: Program, what: str, said: str, prompt: str = "", cause: str | None = None
    ) -> "CallFailure":
        """`said` is an error text, whose end tells the most. Nothing of `prompt` is repeated."""
        said = redact(clean(without_echoed_lines(said, prompt)))[-_CHARACTERS_READ:]
        shown = without_echoed_phrases(said, prompt)
        # History may hold the very words of a real error, which then go from `shown` too.
        cause = cause or _cause(shown) or _cause(said) or ""
        next_step, hint = program.next_step(cause)
        detail = " ".join(shorten(shown, 400).split())
        return cls(
            next_step, f"{what}{f' ({cause})' if hint else ''}{': ' * bool(detail)}{detail}", hint
        )


def _cause(said: str) -> str | None:
    if "request too large" in said.lower():  # Over a limit that no wait will lift.
        return "context overflow"
    if _USAGE_LIMIT.search(said):
        return "usage limit"
    if re.search(r": permission denied\W*$", said, re.I):  # A file's, not a provider's.
        return None
    cause = classify(said).cause
    return None if cause == "other" else cause


def process_failure(
    program: Program, result: ChildResult, launch: Launch, prompt: str = ""
) -> CallFailure | None:
    name = program.name
    if result.how == "silent":
        message = f"{name} said nothing for {launch.silence_seconds:g} seconds"
        return CallFailure("again", message, "If it needs longer, raise analyst_silence_seconds.")
    if result.how == "overdue":
        message = f"{name} had not answered after {launch.deadline_seconds:g} seconds"
        return CallFailure("again", message, "If it needs longer, raise analyst_deadline_seconds.")
    if result.stderr_bytes > launch.max_stderr_bytes:
        message = f"{name} wrote more to stderr than max_analyst_stderr_bytes allows"
        return CallFailure("again", message, "Make it quieter, or raise that setting.")
    if result.how == "refused":
        return CallFailure("again", f"{name} wrote more than max_output_bytes allows")
    if result.status:
        said = result.complaint
        if program.version and (refusal := _REFUSED_OPTION.search(said)):
            shown = CallFailure.of(program, f"{name} refuses an option", refusal[0], prompt)
            return CallFailure("stop", shown.message, program.version)
        return CallFailure.of(program, f"{name} exited with status {result.status}", said, prompt)
    if not result.all_read:
        return CallFailure("again", f"{name} exited before it had read the whole prompt")
    return None


def answer_failure(name: str, text: str, max_bytes: int, *, whole: bool) -> CallFailure | None:
    if not whole or not text.strip():
        return CallFailure("again", f"{name} ended without a whole answer")
    if len(text.encode()) > max_bytes:
        return CallFailure("again", "The answer is over the limit max_output_bytes")
    return None


def cut_off() -> CallFailure:
    return CallFailure("again", "The answer was cut off at the model's output limit")
