"""Who wrote a prompt: a person, the harness, another agent, a schedule or a program."""

import re

from minerd.harnesses.entry import Kind
from minerd.harnesses.fields import string
from minerd.harnesses.presence import Way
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
_WAYS: dict[str, Way] = {"sdk-ts": "front end", "sdk-cli": "shell"}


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


def way_of(record: Record) -> Way | None:
    if not has_no_terminal(record):
        return None
    return _WAYS.get(record["entrypoint"], "library")


def names_a_person(record: Record) -> bool:
    return sender_of(record) in ("human", "channel") or is_marked_typed(record)
