"""The signal for aborts. It explains each by what the agent was doing or the human said next."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import PurePath
from typing import NamedTuple

from minerd.analysts.signals.grouping import alone, grouped, merged_as
from minerd.analysts.signals.human.clusters import occurrences
from minerd.analysts.signals.human.correction_themes import CORRECTION_THEMES
from minerd.analysts.signals.human.sentences import quoted, shorten
from minerd.analysts.signals.human.terms import stems
from minerd.analysts.signals.human.turns import PromptTurn
from minerd.analysts.signals.human.weighing import Correction
from minerd.analysts.signals.session import SessionPart
from minerd.cut.passage import Passage
from minerd.findings.finding import Citation, Claim, Draft, Finding, Merge, Synthesis

KIND = "interruption"

_QUESTION = re.compile(
    r"(?:(?:ok|so|and|but|wait|hm+),? )*(?:why|what|how(?! about)|where|which|is|are|does)\b.*\?$",
    re.IGNORECASE,
)
_WORD_OR_LINE_BREAK = re.compile(r"\S+|\n")
_SETUP = re.compile(r"^(?:(?:cd|source|export) [^&;]*(?:&&|;) *|\w+=\S* |sudo |timeout \S+ )*")
_PROGRAM = re.compile(r"[\w./-]+(?: (?:run |exec |-m )?[a-z][\w:-]*(?= |$))?")
_INSTANT = frozenset({"cat", "cd", "echo", "grep", "head", "ls", "mkdir", "pwd", "rg", "sed", "wc"})
_ABOUT_RUNNING = re.compile(r"\b(?:run|running|hangs?|hanging|stuck|slow|forever)\b", re.IGNORECASE)
_LONGEST_CALL = 200


class _Reason(NamedTuple):
    """What like interruptions have in common. A finding holds it as its key."""

    sort: str  # It is "command", "question" or "theme".
    subject: str = ""  # It is the program, or the key of the theme.

    @property
    def key(self) -> str:
        return f"{self.sort}:{self.subject}"

    @classmethod
    def of_key(cls, key: str) -> "_Reason":
        sort, _, subject = key.partition(":")
        return cls(sort, subject)


def detect(session: SessionPart) -> Iterator[Draft]:
    turns = session.turns
    for turn, following, why in zip_longest(turns, turns[1:], session.corrections[1:]):
        if draft := _draft(turn, following, why):
            yield draft


def _draft(turn: PromptTurn, following: PromptTurn | None, why: Correction | None) -> Draft | None:
    """`why` is the correction that the following turn makes, if it makes one."""
    if turn.abort is None or turn.is_bare_slash_command:
        return None
    # The human wanted the same work after all.
    if following and (following.only_carries_on or following.resends(turn)):
        return None
    reason, doing = _activity(turn, why)
    citations = [Citation(turn.abort.label, _first_line(turn.abort))]
    if turn.work and turn.work[-1].kind == "call":
        citations.insert(0, Citation(turn.work[-1].label, _first_line(turn.work[-1]), context=True))
    title = f"Interrupted{doing}"
    if following and following.sentences:
        said = why.sentence if why else following.sentences[0]
        citations.append(following.cite(said, context=True))
        title += f" to say {quoted(said)}"
    elif not doing:
        if not turn.sentences:
            return None
        title += f" after asking {quoted(turn.sentences[0])}"
    if why and why.theme and not (reason and reason.sort == "command"):
        reason = _Reason("theme", why.theme.key)
    return Draft(title, KIND, key=reason.key if reason else None, citations=citations)


def group(findings: Sequence[Finding]) -> Synthesis:
    merges: list[Merge] = []
    for key, members in grouped(findings, lambda finding: finding.key).items():
        if key and len(occurrences(members)) > 1:
            title, proposal = _describe(_Reason.of_key(key))
            merges.append(merged_as(Claim(title, KIND, proposal=proposal, key=key), members))
        else:
            merges.extend(map(alone, members))
    return Synthesis(merges=merges)


def _activity(turn: PromptTurn, why: Correction | None) -> tuple[_Reason | None, str]:
    """The reason that the work suggests, if any, and a phrase for what was cut short."""
    last = next((step for step in reversed(turn.work) if step.kind == "call"), None)
    if last is None:
        return None, ""
    was_running = last.outcome != "ok" and last is turn.work[-1]
    if was_running and (program := _program(last.command or "")):
        reason = _Reason("command", program) if _was_the_reason(program, why) else None
        return reason, f" during `{program}`"
    if turn.edits and turn.sentences and all(map(_QUESTION.match, turn.sentences)):
        return _Reason("question"), " while editing in reply to a question"
    name = " ".join(PurePath(last.target or "").name.split())
    if name and last.action in ("edit", "write"):
        # The file is no reason: the one that is edited most is most often open at an abort.
        return None, f" while editing {name}"
    return None, f" after reading {name}" if name else ""


def _was_the_reason(program: str, why: Correction | None) -> bool:
    """Some command is often running when the human objects to something else."""
    if program.split()[0] in _INSTANT:
        return False
    if why is None or _ABOUT_RUNNING.search(why.sentence):
        return True
    return not stems(program).isdisjoint(stems(why.sentence))


def _describe(reason: _Reason) -> tuple[str, str | None]:
    sort, subject = reason
    if sort == "command":
        return (
            f"The human stops the agent while it runs `{subject}`",
            f"Ask before running `{subject}`. If it takes long, give it a time limit.",
        )
    if sort == "question":
        return (
            "The human asks a question, and stops the agent when it starts editing",
            "When asked a question, answer it. Do not edit files until asked to.",
        )
    theme = CORRECTION_THEMES.by_key[subject]
    return f"The human interrupts because {theme.statement}", theme.proposal


def _program(command: str) -> str | None:
    """What a command runs first, after any setup: `npm test` for `cd app && npm test -- -u`."""
    words = _WORD_OR_LINE_BREAK.findall(command[: 2 * _LONGEST_CALL])
    program = _PROGRAM.match(_SETUP.sub("", shorten(" ".join(words), _LONGEST_CALL, "")))
    return program[0] if program else None


def _first_line(passage: Passage) -> str:
    """The line is to be cited, and never to be read."""
    line = passage.text[: 2 * _LONGEST_CALL].partition("\n")[0]
    return shorten(" ".join(line.split()), _LONGEST_CALL, "")
