"""The signal for a file that is reworked by trial and error within a cycle.

The number of edits alone says nothing, since a sound refactoring takes many. What counts is how
often the agent had to come back to the file.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from minerd.analysts.signals.failures.diagnosis import DiagnosedCall, Diagnosis
from minerd.analysts.signals.failures.hits import Hit, drafts_of
from minerd.analysts.signals.failures.keys import write_key
from minerd.analysts.signals.failures.lines import name_of
from minerd.analysts.signals.failures.merging import merge_by_key
from minerd.analysts.signals.failures.shown_calls import ShownCall
from minerd.analysts.signals.session import SessionPart
from minerd.findings.finding import Claim, Draft, Finding, Synthesis

KIND = "edit-churn"
CHANGES = 4
REWORKS = 3

_PROBLEM = "churn"
_PROSE = (
    "Within one cycle the agent came back to the file again and again, after a failure or to "
    "redo its own change."
)
_ANY_FILE = Claim(
    "Files are reworked by trial and error",
    KIND,
    _PROSE,
    "When two fixes to a file have failed, stop editing: read the whole file and the full error, "
    "then make one planned change.",
    _PROBLEM,
)


@dataclass(slots=True)
class _FileHistory:
    changes: int = 0
    written_whole: bool = False
    set_back: bool = False  # Something went wrong with the file since its last change.
    reworks: list[ShownCall] = field(default_factory=list)


def detect(session: SessionPart) -> list[Draft]:
    return drafts_of(hit for steps in session.cycles for hit in _hits(steps))


def group(findings: Sequence[Finding]) -> Synthesis:
    return merge_by_key(findings, general=[_ANY_FILE])


def _hits(steps: Sequence[DiagnosedCall]) -> Iterator[Hit]:
    if sum(call.changed_a_file for call, _ in steps) < CHANGES:
        return
    histories: defaultdict[str, _FileHistory] = defaultdict(_FileHistory)
    untried: set[str] = set()  # These files were changed since a command last failed.
    for call, failure in steps:
        if call.changed_a_file and call.file:
            history, whole = histories[call.file], call.passage.action == "write"
            if history.set_back or call.passage.revises or (whole and history.written_whole):
                history.reworks.append(call)
            history.changes += 1
            history.written_whole |= whole
            history.set_back = False
            untried.add(call.file)
        elif failure:
            for file in _blamed(call, failure, untried) & histories.keys():
                histories[file].set_back = True
            if call.passage.action == "shell":
                untried.clear()
    for history in histories.values():
        if history.changes >= CHANGES and len(history.reworks) >= REWORKS:
            claim = _claim(history.reworks[0])
            yield from (Hit(claim, c.passage, c.quote) for c in history.reworks)


def _blamed(call: ShownCall, failure: Diagnosis, untried: set[str]) -> set[str]:
    if call.passage.action in ("edit", "write"):
        return {call.file}
    if call.passage.action != "shell":
        return set()
    if len(untried) == 1 and failure.by_check:
        return untried
    names = {word.rstrip(".") for word in re.findall(r"[\w.-]+", call.output)}
    return {file for file in untried if file.rpartition("/")[2] in names}


def _claim(call: ShownCall) -> Claim:
    file = name_of(call.file)
    return Claim(
        f"`{file}` in {call.project} is reworked by trial and error",
        KIND,
        _PROSE,
        f"In {call.project}, read `{file}` in full and plan the whole change before you edit it; "
        "when two fixes have failed, stop and find the cause.",
        write_key(_PROBLEM, call.project, file),
    )
