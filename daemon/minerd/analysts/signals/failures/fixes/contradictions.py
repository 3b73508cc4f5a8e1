"""Withdraws a rule against something that works after all.

Drafts hold only failures, so this reads the ledgers again, and only if there is such a rule.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from minerd.analysts.signals.failures.arguments import full_name, parts
from minerd.analysts.signals.failures.causes import KIND
from minerd.analysts.signals.failures.fixes.fix import Change, Fix
from minerd.analysts.signals.failures.fixes.successes import worked
from minerd.analysts.signals.failures.fixes.votes import VotedFix, best_fix
from minerd.analysts.signals.failures.shown_calls import calls_in, files_printed
from minerd.catalog.projects.files import path_in_project
from minerd.cut.commands import ShellCommand, parse
from minerd.cut.finished import CutTask
from minerd.cut.ledger import read_ledger
from minerd.cut.passage import GAP, Passage
from minerd.cut.stored import LEDGER, LabelRow, SessionLabels
from minerd.findings.finding import Finding, Merge

# The other rules say "if" or "before", and so hold however often the command works.
_DENIALS = (
    Change.PROGRAM,
    Change.COMMAND,
    Change.FILE,
    Change.OTHER_OPTION,
    Change.WITHOUT_OPTION,
    Change.WITH_OPTION,
)
# In such a script a command can fail, or not run at all, while the call ends well.
_HIDES_FAILURE = re.compile(rf"[|;\n{GAP}]")
_WORKS = "No rule is proposed, because the same thing also worked at other times."


@dataclass(slots=True)
class _Denial:
    merge: Merge
    voted: VotedFix
    word: str  # Every call that could disprove the rule holds this.
    last_failure: int
    worked_in: set[str] = field(default_factory=set)

    def weigh(self, success: Passage) -> None:
        self.worked_in.add(success.session.source)
        if success.time > self.last_failure or len(self.worked_in) >= self.voted.sessions:
            self.merge.proposal, self.merge.prose = None, _WORKS


def withdraw_contradicted(
    merges: Sequence[Merge], findings: Mapping[str, Finding], tasks: Iterable[CutTask]
) -> None:
    """A rule goes if what it forbids has worked since it last failed, or in as many sessions as
    the fix has."""
    denials = list(_denials(merges, findings))
    for task in tasks:
        if not (denials := [denial for denial in denials if denial.merge.proposal]):
            return
        # For most tasks the ledger settles it, which is far quicker to read than the passages.
        if suspects := list(_suspects(denials, task.read(LEDGER))):
            calls = {call.passage.label: call for call in calls_in(task.passages())}
            for denial, label in suspects:
                if label in calls and worked(calls[label]):
                    denial.weigh(calls[label].passage)


def _denials(merges: Sequence[Merge], findings: Mapping[str, Finding]) -> Iterator[_Denial]:
    for merge in merges:
        if merge.kind == KIND and merge.proposal:
            members = [findings[id] for id in merge.merges]
            if (voted := best_fix(members)) and voted.fix.change in _DENIALS:
                word = re.split("[ /]", voted.fix.old or voted.fix.subject)[-1]
                last = max(item.time for member in members for item in member.counted)
                yield _Denial(merge, voted, word, last)


def _suspects(denials: Sequence[_Denial], ledger: bytes) -> Iterator[tuple[_Denial, str]]:
    """The labels of the calls that did what a rule forbids, and ended well."""
    words = {word for word in {denial.word for denial in denials} if word.encode() in ledger}
    for session in read_ledger(ledger)["sessions"] if words else ():
        at_stake = [
            d for d in denials if d.word in words and session["project"] in d.voted.projects
        ]
        for denial, row in product(at_stake, session["labels"]):
            asked = row.get("command") or row.get("target") or ""
            is_near = denial.word in asked and row.get("outcome") == "ok"
            if is_near and _does_denied(denial.voted.fix, row, session):
                yield denial, row["label"]


def _does_denied(fix: Fix, row: LabelRow, session: SessionLabels) -> bool:
    script = row.get("command") or ""
    commands = () if _HIDES_FAILURE.search(script) else parse(script)
    if fix.change is not Change.FILE:
        return any(_runs_denied(fix, command) for command in commands)
    project = session["project"]
    place = project, session.get("folder") or project, session.get("inside", "")
    paths = [row.get("target") or "", *(file for c in commands for file in files_printed(c))]
    return any(path_in_project(path, *place) == fix.old for path in paths)


def _runs_denied(fix: Fix, command: ShellCommand) -> bool:
    if fix.change in (Change.PROGRAM, Change.COMMAND):
        old = tuple(fix.old.split())
        return command.words[: len(old)] == old
    if full_name(command) != fix.subject:
        return False
    if fix.change is Change.WITH_OPTION:
        return not set(fix.new.split()) <= set(command.arguments)
    return fix.old in parts(command) or f" {fix.old} " in f" {' '.join(command.arguments)} "
