"""Who wrote a prompt: a person, the harness, another agent, a schedule or a program."""

import re
from dataclasses import dataclass, field

from minerd.harnesses.entry import Entry, Kind
from minerd.harnesses.fields import string
from minerd.harnesses.records import Record

_TYPED = ("typed", "queued")
# The harness's own prompts, for the versions and the front ends that do not mark them.
_HARNESS_PROMPT = re.compile(
    r"<(?:(?:task|bash|agent)-notification|(?:teammate|agent|cross-session)-message"
    r"|mcp-(?:resource|polling)-update|scheduled-task|fork-boilerplate|channel source=|tick>"
    r"|<autonomous-loop)"
    r"|Another Claude session sent a message:|\[SYSTEM NOTIFICATION|[A-Z]\w+ hook feedback:"
)
# A hook held a prompt back, so no turn begins.
_HOOK_STOP = re.compile(r"Operation stopped by hook|\w+ operation blocked by hook:")
_PLAN_OPENING = "Implement the following plan:\n"
_PLAN_CLOSING = "If you need specific details from before exiting plan mode"

_PROGRAM_ENTRYPOINT = re.compile(r"sdk-\w+|mcp|claude-code-github-action|remote\w*_trigger")
_FRONT_END_SDK = "sdk-ts"  # Most front ends are built on it.
_FRONT_END_WRAPPER = re.compile(r"\s*<system[_-]instruction")
_TIME_TO_REPLY = 5000


def sender_of(record: Record) -> object:
    origin = record.get("origin")
    return origin.get("kind") if isinstance(origin, dict) else None


def is_marked_typed(record: Record) -> bool:
    return record.get("promptSource") in _TYPED


def is_plan(text: str, record: Record) -> bool:
    """Whether it is the agent's plan, sent back to it in a cleared context once approved."""
    if record.get("planContent"):
        return True
    if not text.startswith(_PLAN_OPENING):
        return False
    has_title = text.startswith("\n#", len(_PLAN_OPENING))
    return _PLAN_CLOSING in text or (has_title and not is_marked_typed(record))


def kind_of(text: str, record: Record) -> Kind:
    if record.get("isMeta") or record.get("sourceToolUseID") or record.get("turnCompanion"):
        return "note"
    if is_plan(text, record) or record.get("scheduledTaskId"):
        return "prompt"
    if not is_marked_typed(record):
        # A front end stamps all that it sends as the human's, its scheduled tasks too.
        if _HOOK_STOP.match(opening := text.lstrip("\ufeff \n")):
            return "note"
        if _HARNESS_PROMPT.match(opening):
            return "prompt"
    if (sender := sender_of(record)) is not None:
        return "human" if sender == "human" else "prompt"
    by_harness = (
        record.get("commandMode", "prompt") != "prompt"
        or record.get("promptSource") == "system"
        or record.get("rowSource") == "harness"
        or record.get("turnOrigin") in ("scheduled", "task_notification", "peer")
    )
    return "prompt" if by_harness else "human"


def has_no_terminal(record: Record) -> bool:
    """A program started Claude Code. It may be a script, or a front end with a person at it."""
    return _PROGRAM_ENTRYPOINT.fullmatch(string(record.get("entrypoint"))) is not None


@dataclass(slots=True)
class Presence:
    """Tells a script's prompts from those that a person gave through a front end.

    Both have the same marks, so they are a script's unless the session shows that someone is there.
    That can come later. Until then they are in doubt, and their cycles are the same either way.
    """

    shown: bool = False
    prompted: bool = False
    doubted: list[Entry] = field(default_factory=list)

    def hear(self, prompt: Entry, record: Record, pause: int) -> None:
        """`pause` is the time since the last response."""
        if not has_no_terminal(record):
            self.give_up()
            return
        is_reply = pause >= _TIME_TO_REPLY or record["entrypoint"] == _FRONT_END_SDK
        is_loop = bool(self.doubted) and self.doubted[-1].text == prompt.text
        self.shown = (
            self.shown
            or (self.prompted and is_reply and not is_loop)
            or prompt.in_dialog
            or bool(prompt.about or prompt.pasted)
            or sender_of(record) in ("human", "channel")
            or is_marked_typed(record)
            or _FRONT_END_WRAPPER.match(prompt.text) is not None
        )
        self.prompted = True
        self.doubted = [] if self.shown else [*self.doubted, prompt]

    def presume_script(self) -> None:
        for prompt in self.doubted:
            prompt.kind = "prompt"

    def give_up(self) -> None:
        """Wait for no sign any longer."""
        self.presume_script()
        self.doubted = []
