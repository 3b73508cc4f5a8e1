"""Explains an abort by what the agent was doing, or by what the human said next."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from minerd.analysts.signals.human.clusters import alone, occurrences
from minerd.analysts.signals.human.corrections import Correction
from minerd.analysts.signals.human.sentences import quoted, shorten
from minerd.analysts.signals.human.terms import stems
from minerd.analysts.signals.human.themes import THEME_BY_KEY
from minerd.analysts.signals.human.turns import Turn
from minerd.cut.passage import INTERRUPTED, Passage
from minerd.findings.finding import Citation, Draft, Finding, Merge

KIND = "interruption"

_QUESTION = re.compile(
    r"(?:(?:ok|so|and|but|wait|hm+),? )*(?:why|what|how(?! about)|where|which|is|are|does)\b.*\?$",
    re.IGNORECASE,
)
_SETUP = re.compile(r"^(?:(?:cd|source|export) [^&;]*(?:&&|;) *|\w+=\S* |sudo |timeout \S+ )*")
_PROGRAM = re.compile(r"[\w./-]+(?: (?:run |exec |-m )?[a-z][\w:-]*(?= |$))?")
_INSTANT = frozenset({"cat", "cd", "echo", "grep", "head", "ls", "mkdir", "pwd", "rg", "sed", "wc"})
_ABOUT_RUNNING = re.compile(r"\b(?:run|running|hangs?|hanging|stuck|slow|forever)\b", re.IGNORECASE)
_LONGEST_CALL = 200


def draft_interruption(turn: Turn, following: Turn | None, why: Correction | None) -> Draft | None:
    """`why` is the correction that the following turn makes, if it makes one."""
    if turn.abort is None or (turn.is_slash_command and len(turn.text.split()) == 1):
        return None
    # The human wanted the same work after all.
    if following and (following.only_carries_on or following.resends(turn)):
        return None
    key, doing = _activity(turn, why)
    citations = [Citation(turn.abort.label, INTERRUPTED)]
    if turn.work and turn.work[-1].kind == "call":
        citations.insert(0, Citation(turn.work[-1].label, _call(turn.work[-1]), context=True))
    title = f"Interrupted{doing}"
    if following and following.sentences:
        said = why.sentence if why else following.sentences[0]
        citations.append(following.cite(said, context=True))
        title += f" to say {quoted(said)}"
    elif not doing:
        if not turn.sentences:
            return None
        title += f" after asking {quoted(turn.sentences[0])}"
    if why and why.theme and not key.startswith("command:"):
        key = f"theme:{why.theme.key}"
    return Draft(title, KIND, key=key or None, citations=citations)


def merge_interruptions(findings: Sequence[Finding]) -> list[Merge]:
    by_key: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_key[finding.key or ""].append(finding)
    merges: list[Merge] = []
    for key, members in by_key.items():
        if key and len(occurrences(members)) > 1:
            title, proposal = _describe(key)
            ids = [finding.id for finding in members]
            merges.append(Merge(title, KIND, proposal=proposal, key=key, merges=ids))
        else:
            merges.extend(map(alone, members))
    return merges


def _activity(turn: Turn, why: Correction | None) -> tuple[str, str]:
    """A key for what was cut short, and a phrase for it. Both are empty if nothing shows."""
    last = next((step for step in reversed(turn.work) if step.kind == "call"), None)
    if last is None:
        return "", ""
    if last.action == "shell" and last.outcome != "ok" and last is turn.work[-1]:
        command = _SETUP.sub("", _call(last).removeprefix("$ "))
        if program := _PROGRAM.match(command):
            key = f"command:{program[0]}" if _was_the_reason(program[0], why) else ""
            return key, f" during `{program[0]}`"
    if turn.edits and turn.sentences and all(map(_QUESTION.match, turn.sentences)):
        return "question:", " while editing in reply to a question"
    name = " ".join(PurePath(last.target or "").name.split())
    if name and last.action in ("edit", "write"):
        # No key: the file that is edited most is the one most often open when the human aborts.
        return "", f" while editing {name}"
    return "", f" after reading {name}" if name else ""


def _was_the_reason(program: str, why: Correction | None) -> bool:
    """Some command is often running when the human objects to something else."""
    if program.split()[0] in _INSTANT:
        return False
    if why is None or _ABOUT_RUNNING.search(why.sentence):
        return True
    return not stems(program).isdisjoint(stems(why.sentence))


def _describe(key: str) -> tuple[str, str | None]:
    cause, _, subject = key.partition(":")
    if cause == "command":
        return (
            f"The human stops the agent while it runs `{subject}`",
            f"Ask before running `{subject}`. If it takes long, give it a time limit.",
        )
    if cause == "question":
        return (
            "The human asks a question, and stops the agent when it starts editing",
            "When asked a question, answer it. Do not edit files until asked to.",
        )
    theme = THEME_BY_KEY[subject]
    return f"The human interrupts because t{theme.title[1:]}", theme.proposal


def _call(call: Passage) -> str:
    line = call.text[: 2 * _LONGEST_CALL].partition("\n")[0]
    return shorten(" ".join(line.split()), _LONGEST_CALL, "")
