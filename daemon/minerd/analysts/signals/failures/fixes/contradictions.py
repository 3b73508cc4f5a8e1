"""Withdraws a rule against something that works after all.

Drafts hold only failures, so this reads the ledgers again, and only if there is such a rule.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, product

from minerd.analysts.signals.failures.arguments import full_name, parts
from minerd.analysts.signals.failures.causes import KIND
from minerd.analysts.signals.failures.fixes.fix import Change, Fix
from minerd.analysts.signals.failures.fixes.successes import worked
from minerd.analysts.signals.failures.fixes.votes import VotedFix, best_fix
from minerd.analysts.signals.failures.shown_calls import ShownCall, calls_in
from minerd.cut.commands import ShellCommand
from minerd.cut.finished import CutTask
from minerd.cut.passage import GAP
from minerd.cut.stored import SessionLabels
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
    last_failure: int
    worked_in: set[str] = field(default_factory=set)
    worked_since: bool = False


def withdraw_contradicted(
    merges: Sequence[Merge], findings: Mapping[str, Finding], tasks: Iterable[CutTask]
) -> None:
    """A rule goes if what it forbids has worked since it last failed, or in as many sessions as
    the fix has."""
    if not (denials := list(_denials(merges, findings))):
        return
    for task in tasks:
        sessions = task.labels()
        if not (open_ := [denial for denial in denials if _may_be_in(sessions, denial.voted)]):
            continue
        for source, passages in groupby(task.passages(), lambda passage: passage.session.source):
            for call, denial in product(calls_in(passages), open_):
                if _disproves(call, denial.voted):
                    denial.worked_in.add(source)
                    denial.worked_since |= call.passage.time > denial.last_failure
    for denial in denials:
        if denial.worked_since or len(denial.worked_in) >= denial.voted.sessions:
            denial.merge.proposal, denial.merge.prose = None, _WORKS


def _denials(merges: Sequence[Merge], findings: Mapping[str, Finding]) -> Iterator[_Denial]:
    for merge in merges:
        if merge.kind == KIND and merge.proposal:
            members = [findings[id] for id in merge.merges]
            if (voted := best_fix(members)) and voted.fix.change in _DENIALS:
                last = max(item.time for member in members for item in member.counted)
                yield _Denial(merge, voted, last)


def _may_be_in(sessions: Sequence[SessionLabels], voted: VotedFix) -> bool:
    """A ledger is quick to read, and for most tasks it settles the matter."""
    last_word = re.split("[ /]", voted.fix.old or voted.fix.subject)[-1]
    word = re.compile(rf"{re.escape(last_word)}(?![\w-])")
    return any(
        row.get("outcome") == "ok" and word.search(row.get("command") or row.get("target") or "")
        for session in sessions
        if session["project"] in voted.projects
        for row in session["labels"]
    )


def _disproves(call: ShownCall, voted: VotedFix) -> bool:
    fix, passage = voted.fix, call.passage
    if passage.session.project not in voted.projects or _HIDES_FAILURE.search(call.script):
        return False
    if fix.change is Change.FILE:
        files = map(call.in_project, [*call.files_read, passage.target or ""])
        return fix.old in files and worked(call)
    return any(_runs_denied(fix, command) for command in call.commands) and worked(call)


def _runs_denied(fix: Fix, command: ShellCommand) -> bool:
    if fix.change in (Change.PROGRAM, Change.COMMAND):
        old = tuple(fix.old.split())
        return command.words[: len(old)] == old
    if full_name(command) != fix.subject:
        return False
    if fix.change is Change.WITH_OPTION:
        return not set(fix.new.split()) <= set(command.arguments)
    return fix.old in parts(command) or f" {fix.old} " in f" {' '.join(command.arguments)} "
