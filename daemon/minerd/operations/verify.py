"""Rechecks a run from its folder alone: digests, the ledger's totals, quotes and counts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

from minerd.cut.finished import Cut, add_up, read_checked
from minerd.findings.checks import Snippet, check_analysis, check_synthesis
from minerd.followup.marks import FOLLOW_UP, FollowUp
from minerd.publish.findings_file import FINDINGS, read_document
from minerd.publish.seal import REPORT, sealed_origin
from minerd.publish.summary import SUMMARY, findings_document, results
from minerd.runs.cuts import cut_home, load_cut, report_job
from minerd.runs.folder import CUT_INDEX, SELECTION, Pinned
from minerd.runs.record import RunRecord
from minerd.tasks.outputs import RECORD, Accepted, Output
from minerd.tasks.rounds import MergedFindings, planned_rounds
from minerd_protocol.errors import OutputRefused, RunDamaged
from minerd_protocol.run import Verification


def verify(folder: Path, workdirs: Sequence[Path] = ()) -> Verification:
    """`workdirs` are searched only for a reused cut that was moved."""
    audit = _Audit(folder)
    with audit.noting():
        audit.check_all(RunRecord.read(folder), workdirs)
    audit.result.problems = list(dict.fromkeys(audit.result.problems))
    audit.result.ok = not audit.result.problems
    return audit.result


class _Audit:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.result = Verification(
            run_id=None, path=str(folder), ok=False, problems=[], files=0, quotes=0
        )

    @contextmanager
    def noting(self, output: Output | None = None) -> Iterator[None]:
        try:
            yield
        except RunDamaged as error:
            self.result.problems.append(error.message)
        except OutputRefused as error:
            where = output.published if output else self._folder
            faults = error.details["faults"]
            self.result.problems += (f"{where}:{f['line']}: {f['message']}" for f in faults)

    def _expect(self, holds: bool, problem: str) -> None:
        if not holds:
            self.result.problems.append(problem)

    def _read(self, path: Path, digest: str) -> bytes:
        self.result.files += 1
        return read_checked(path, digest)

    def check_all(self, record: RunRecord, workdirs: Sequence[Path]) -> None:
        self.result.run_id = record.run_id
        complete = record.state == "completed"
        for name in sorted(record.digests.keys() - {CUT_INDEX, SELECTION}):
            with self.noting():
                self._read(self._folder / name, record.digests[name])
        if REPORT in record.sealed:
            self.result.files += 1
            with self.noting():
                sealed_origin(self._folder)
        needed = {SELECTION, *([CUT_INDEX] * bool(record.cut)), *([SUMMARY, FINDINGS] * complete)}
        if unvouched := needed - record.digests.keys():
            raise RunDamaged(f"run.json has no digest of {', '.join(sorted(unvouched))}.")
        if not record.cut or not record.coverage:
            self._expect(not complete, "run.json says completed, and has no cut.")
            self._read(self._folder / SELECTION, record.digests[SELECTION])
            return
        cut = load_cut(cut_home(self._folder, record, workdirs), record)
        shown = self._check_tasks(cut, complete)
        with self.noting():
            self._check_ledger(record, cut, shown)
        if self.result.problems:
            return  # The counts rest on these files.
        standing = self._check_rounds(cut, complete)
        if standing and complete and not self.result.problems:
            self._expect(record.tasks.done == len(cut.tasks), "run.json miscounts the tasks done.")
            self._check_published(record, cut, standing)
            for id in sorted(FollowUp.read(self._folder).marks.keys() - standing.findings.keys()):
                self.result.problems.append(f"{FOLLOW_UP} marks {id}, which is no finding.")

    def _check_published(self, record: RunRecord, cut: Cut, standing: MergedFindings) -> None:
        published = read_document(self._folder, record.digests[FINDINGS])
        job = report_job(self._folder, record, cut)
        for part, value in findings_document(job, results(job, standing)).items():
            if part == "findings":
                same = all(a == b for a, b in zip_longest(published.get(part, ()), value))
            else:
                same = published.get(part) == value
            problem = f"`{part}` in {FINDINGS} is not what run.json and the accepted outputs give."
            self._expect(same, problem)

    def _check_tasks(self, cut: Cut, complete: bool) -> dict[str, int] | None:
        """Returns how many entries of each session the labels stand for, if all could be read."""
        ids = {task.id for task in cut.tasks}
        for parent in (cut.folder, self._folder / "analyze"):
            for extra in sorted(path for path in parent.glob("T*") if path.name not in ids):
                self.result.problems.append(f"{extra} is no task of this run.")
        shown: dict[str, set[int | None]] = {}
        unread = set(ids)
        for task in cut.tasks:
            output = Output(self._folder, task.id)
            with self.noting(output):
                for name, digest in task.digests.items():
                    self._read(task.folder / name, digest)
                passages = task.passages()
                unread.remove(task.id)
                for passage in passages:
                    entries = shown.setdefault(passage.session.source, set())
                    entries.update((passage.entry, passage.call_entry))
                if accepted := self._accepted(output, task.digests, complete):
                    findings = check_analysis(
                        self._text(output, accepted), Snippet(task.id, passages)
                    )
                    self.result.quotes += sum(len(finding.evidence) for finding in findings)
                    self._expect_same(output, findings == accepted.findings)
        return None if unread else {source: len(e - {None}) for source, e in shown.items()}

    def _accepted(self, output: Output, inputs: dict[str, str], needed: bool) -> Accepted | None:
        accepted = output.required() if needed else output.accepted()
        if accepted:
            self._expect(accepted.inputs == inputs, f"{output.task_id} was given other inputs.")
        else:
            self._expect(not output.published.exists(), f"{output.published} was never accepted.")
        return accepted

    def _text(self, output: Output, accepted: Accepted) -> str:
        # Between the commit and the rename, the accepted text is still the attempt's file.
        committed = output.attempt_path(accepted.attempt)
        waiting = committed.exists() and not output.published.exists()
        return self._read(committed if waiting else output.published, accepted.output).decode()

    def _expect_same(self, output: Output, same: bool) -> None:
        self._expect(same, f"{output.folder / RECORD} is not what {output.published.name} gives.")

    def _check_ledger(self, record: RunRecord, cut: Cut, shown: dict[str, int] | None) -> None:
        assert record.cut is not None
        assert record.coverage is not None
        pins = Pinned.read(cut.folder.parent, record.digests[SELECTION]).files
        sessions = cut.sessions()
        self.result.files += 3
        self._expect(
            {s["source"]: s["entries"] for s in sessions} == {p.source: p.entries for p in pins},
            "The ledger does not account for the entries that were confirmed.",
        )
        for session in sessions if shown is not None else ():
            omitted = sum(reason["entries"] for reason in session["omitted"].values())
            labelled = (shown or {}).get(session["source"], 0)
            self._expect(
                labelled == session["shown"] == session["entries"] - omitted,
                f"The ledger's totals for {session['source']} do not add up.",
            )
        self._expect(
            record.cut.model_dump() == cut.totals == cut.totals | add_up(sessions)
            and record.tasks.total == len(cut.tasks),
            "The cut's totals in run.json are not those of the ledger.",
        )
        self._expect(
            (record.coverage.sessions, record.coverage.bytes)
            == (len(pins), sum(pin.length for pin in pins)),
            f"The coverage in run.json is not that of {SELECTION}.",
        )

    def _check_rounds(self, cut: Cut, complete: bool) -> MergedFindings | None:
        rounds = list(planned_rounds(self._folder))
        self._expect(
            not complete or bool(rounds and rounds[-1].final), "The last round is missing."
        )
        if not rounds:
            return None
        standing = MergedFindings.after_analysis(self._folder, (task.id for task in cut.tasks))
        for planned in rounds:
            given = [id for ids in planned.tasks.values() for id in ids] + planned.unsynthesised
            if sorted(given) != sorted(standing.findings):
                raise RunDamaged(f"Round {planned.number} was not given each finding once.")
            finished = 0
            for task_id, ids in planned.tasks.items():
                output, inputs = Output(self._folder, task_id), standing.inputs(ids)
                with self.noting(output):
                    digests = planned.digests(inputs)
                    if accepted := self._accepted(output, digests, complete):
                        synthesis = check_synthesis(
                            self._text(output, accepted), inputs, planned.rules
                        )
                        self._expect_same(output, synthesis == accepted.synthesis)
                        finished += 1
            if self.result.problems or finished < len(planned.tasks):
                return None
            standing = standing.after(self._folder, planned)
        return standing
