"""Works out the change for each finding of a run. It blocks, and writes nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from minerd.base import disk
from minerd.changes import wording
from minerd.changes.destination import Destination, destination
from minerd.changes.draft import Draft
from minerd.changes.files import Edit
from minerd.changes.patch import root_of
from minerd.changes.record import Record
from minerd.changes.rule_change import put_rule, remove_rule
from minerd.changes.skill_change import put_skill
from minerd.changes.undo import still_standing
from minerd.findings.ranking import best_quotes
from minerd.followup.completed import CompletedRun
from minerd.harnesses.table import HARNESSES
from minerd.publish.advice import proposed_skills
from minerd.publish.published import PublishedFinding, stored_quote
from minerd.publish.rule_files import RuleFiles
from minerd.publish.shelves import Shelves
from minerd_protocol.change import ChangeForm, ProposedChange
from minerd_protocol.errors import ChangeRefused, InvalidParams, MinerError
from minerd_protocol.findings import Finding
from minerd_protocol.run import Failure

_QUOTES = 3


@dataclass(frozen=True)
class Wishes:
    form: ChangeForm | None
    to: Path | None
    text: str | None


@dataclass
class Proposal:
    record: Record
    finding: Finding
    refusal: MinerError | None = None

    def described(self) -> ProposedChange:
        change = ProposedChange(**dict(self.record.described()), finding=self.finding)
        if error := self.refusal:
            change.needs_place = error.details.get("needsPlace", False)
            change.refusal = Failure(
                kind=error.kind, message=error.message, hint=error.hint, remedy=error.remedy
            )
        return change


def open_findings(run: CompletedRun) -> list[PublishedFinding]:
    """Those that the summary has a rule or a skill for, and rules that do not work as they are."""
    recurring = Shelves(run.published.findings).recurring
    skills = {finding.id for finding in proposed_skills(run.published.findings)}

    def is_open(finding: PublishedFinding) -> bool:
        if finding.skill or finding.mark:
            return finding.id in skills
        return finding.can_be_applied

    return list(filter(is_open, recurring))


def proposals(
    run: CompletedRun, findings: Sequence[PublishedFinding], wishes: Wishes, made: Sequence[Record]
) -> list[Proposal]:
    """Each starts from the files as those before it leave them. `made` are the earlier changes."""
    if wishes.text is not None and len(findings) != 1:
        raise InvalidParams("Other words are for one finding.", "Name exactly one.")
    proposer = _Proposer(run, wishes, made)
    found = list(map(proposer.propose, findings))
    root = root_of(proposer.folders)
    for proposal in found:
        proposal.record.root = root
    return found


class _Proposer:
    def __init__(self, run: CompletedRun, wishes: Wishes, made: Sequence[Record]) -> None:
        self._run, self._wishes = run, wishes
        self._made = [record for record in made if record.run_id == run.facts.run_id]
        sessions = (each.listed for each in run.cycles.sessions.values())
        self._rule_files = RuleFiles(sessions, run.environment)
        self._planned: dict[Path, Edit] = {}
        self.folders: list[Path] = []  # The patch must start above all of these.

    def propose(self, finding: PublishedFinding) -> Proposal:
        form, text = self._wishes.form or ("skill" if finding.skill else "rule"), self._wishes.text
        words = wording.proposed(finding, form) if text is None else wording.edited(text, form)
        record = Record(
            run_id=self._run.facts.run_id,
            run_path=str(self._run.facts.run),
            finding_id=finding.id,
            title=finding.title,
            projects=finding.projects,
            form=form,
            text=words.text,
            marked=not finding.is_applied,
        )
        quotes = list(map(stored_quote, best_quotes(finding.evidence, _QUOTES)))
        proposal = Proposal(
            record, Finding.model_validate(finding.model_dump() | {"evidence": quotes})
        )
        try:
            draft = self._draft(finding, form, words)
        except (ChangeRefused, OSError) as error:
            proposal.refusal = disk.failure(error) if isinstance(error, OSError) else error
            return proposal
        record.action, record.path, record.edits = draft.action, draft.path, draft.edits
        record.text, record.notes = draft.wording.text, draft.notes
        self._planned = draft.planned
        if draft.edits:
            self.folders += draft.where.folder, *(edit.path.parent for edit in draft.edits)
        return proposal

    def _draft(self, finding: PublishedFinding, form: ChangeForm, words: wording.Wording) -> Draft:
        removes = finding.status == "remove" and form == "rule" and self._wishes.text is None
        if not removes:
            wording.check(words, form)
        own = (record for record in self._made if record.finding_id == finding.id)
        done = frozenset(path for record in own for path in still_standing(record))
        draft = Draft(words, self._where(finding), self._run.environment, self._planned, done)
        if removes:
            remove_rule(draft, finding.rule)
        elif form == "skill":
            put_skill(draft)
        else:
            put_rule(draft, finding, is_edited=self._wishes.text is not None)
        if draft.edits and re.search(r"\\(?:@|[uUx][0-9a-f]{2})", words.text) and not removes:
            draft.note("A backslash marks what would have been an import, or could not be seen.")
        return draft

    def _where(self, finding: PublishedFinding) -> Destination:
        sessions = (self._run.cycles.sessions.get(item.source) for item in finding.counted)
        return destination(
            finding.projects,
            (each.listed.get("inside", "") for each in sessions if each),
            self._rule_files.harnesses(finding.projects) or HARNESSES,
            self._wishes.to,
            self._run.environment,
        )
