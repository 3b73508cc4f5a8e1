"""The signal for aborts. It explains each by what the agent was doing or the human said next."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import PurePath

from minerd.analysts.signals.grouping import alone, grouped, merged_as
from minerd.analysts.signals.human.sentences import quoted, shorten
from minerd.analysts.signals.human.terms import telling, terms_of
from minerd.analysts.signals.human.turns import PromptTurn
from minerd.analysts.signals.session import SessionPart
from minerd.cut.passage import Passage
from minerd.findings.finding import Citation, Claim, Draft, Finding, Merge, Synthesis

KIND = "interruption"

_KEY_PREFIX = "command:"
_WORD_OR_LINE_BREAK = re.compile(r"\S+|\n")
_SETUP = re.compile(r"^(?:(?:cd|source|export) [^&;]*(?:&&|;) *|\w+=\S* |sudo |timeout \S+ )*")
_PROGRAM = re.compile(r"[\w./-]+(?: (?:run |exec |-m )?[a-z][\w:-]*(?= |$))?")
_INSTANT = frozenset({"cat", "cd", "echo", "grep", "head", "ls", "mkdir", "pwd", "rg", "sed", "wc"})
_ABOUT_RUNNING = re.compile(r"\b(?:run|running|hangs?|hanging|stuck|slow|forever)\b", re.IGNORECASE)
_LONGEST_CALL = 200


def detect(session: SessionPart) -> Iterator[Draft]:
    turns = session.turns
    for turn, following, why in zip_longest(turns, turns[1:], session.corrections[1:]):
        if draft := _draft(turn, following, is_corrected=why is not None):
            yield draft


def _draft(turn: PromptTurn, following: PromptTurn | None, *, is_corrected: bool) -> Draft | None:
    if turn.abort is None or turn.is_bare_slash_command:
        return None
    # The human wanted the same work after all.
    if following and (following.only_carries_on or following.resends(turn)):
        return None
    said = following.sentences[0] if following and following.sentences else ""
    program, doing = _activity(turn)
    key = _KEY_PREFIX + program if program and _was_the_reason(program, said) else None
    if is_corrected and not key:
        return None  # The correction is the finding.
    citations = [Citation(turn.abort.label, _first_line(turn.abort))]
    if turn.work and turn.work[-1].kind == "call":
        citations.insert(0, Citation(turn.work[-1].label, _first_line(turn.work[-1]), context=True))
    title = f"You stopped the agent{doing}"
    if following and said:
        citations.append(following.cite(said, context=True))
        title += f" to say {quoted(said)}"
    elif not doing:
        if not turn.sentences:
            return None
        title += f" after asking {quoted(turn.sentences[0])}"
    return Draft(title, KIND, key=key, citations=citations)


def group(findings: Sequence[Finding]) -> Synthesis:
    """An abort does not say what was wanted instead, so it has no proposal."""
    merges: list[Merge] = []
    for key, members in grouped(findings, lambda finding: finding.key or "").items():
        sessions = {member.evidence[0].source for member in members}
        if key.startswith(_KEY_PREFIX) and len(sessions) > 1:
            title = f"You keep stopping the agent while it runs `{key.removeprefix(_KEY_PREFIX)}`"
            merges.append(merged_as(Claim(title, KIND, key=key), members))
        else:
            merges.extend(map(alone, members))
    return Synthesis(merges=merges)


def _activity(turn: PromptTurn) -> tuple[str | None, str]:
    """The program that was running, if any, and a phrase for what was cut short."""
    last = next((step for step in reversed(turn.work) if step.kind == "call"), None)
    if last is None:
        return None, ""
    was_running = last.outcome != "ok" and last is turn.work[-1]
    if was_running and (program := _program(last.command or "")):
        return program, f" during `{program}`"
    name = " ".join(PurePath(last.target or "").name.split())
    if name and last.action in ("edit", "write"):
        return None, f" while it edited {name}"
    return None, f" after it read {name}" if name else ""


def _was_the_reason(program: str, said: str) -> bool:
    """Some command is often running when the human breaks in about something else."""
    if program.split()[0] in _INSTANT:
        return False
    if not said or _ABOUT_RUNNING.search(said):
        return True
    return not telling(terms_of(program)).isdisjoint(terms_of(said))


def _program(command: str) -> str | None:
    """What a command runs first, after any setup: `npm test` for `cd app && npm test -- -u`."""
    words = _WORD_OR_LINE_BREAK.findall(command[: 2 * _LONGEST_CALL])
    program = _PROGRAM.match(_SETUP.sub("", shorten(" ".join(words), _LONGEST_CALL, "")))
    return program[0] if program else None


def _first_line(passage: Passage) -> str:
    """The line is to be cited, and never to be read."""
    line = passage.text[: 2 * _LONGEST_CALL].partition("\n")[0]
    return shorten(" ".join(line.split()), _LONGEST_CALL, "")
