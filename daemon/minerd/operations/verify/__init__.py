"""Rechecks a run from its folder alone, against what the run itself recorded.

It repeats no judgement: it does not read Markdown as an analyst's output is read, rank findings or
follow them across runs. So later code may do all of those otherwise, and an older run still
verifies. Only how a quote is matched is shared, and that belongs to the format.

`files` checks the digests and the ledger, `outputs` the quotes, `rounds` the syntheses,
`published` the counts in `findings.json`, and `earlier` what a repeat says of the run before it.
"""

from collections.abc import Sequence
from pathlib import Path

from minerd.followup.marks import FOLLOW_UP, FollowUp
from minerd.operations.verify.audit import Audit
from minerd.operations.verify.files import check_digests, check_ledger, check_task_files
from minerd.operations.verify.outputs import check_analysis
from minerd.operations.verify.published import check_published
from minerd.operations.verify.rounds import check_rounds
from minerd.runs.cuts import cut_home, load_cut
from minerd.runs.folder import SELECTION
from minerd.runs.record import RunRecord
from minerd_protocol.run import Verification


def verify(folder: Path, workdirs: Sequence[Path] = ()) -> Verification:
    """`workdirs` are searched only for a reused cut that was moved."""
    audit = Audit(folder)
    with audit.noting():
        _check_run(audit, RunRecord.read(folder), workdirs)
    return audit.result()


def _check_run(audit: Audit, record: RunRecord, workdirs: Sequence[Path]) -> None:
    run = record.stored()
    audit.run_id, audit.completed = run["runId"], run["state"] == "completed"
    check_digests(audit, run)
    if not run["cut"] or not run["coverage"]:
        audit.expect(not audit.completed, "run.json says completed, and has no cut.")
        audit.read(audit.folder / SELECTION, run["digests"][SELECTION])
        return
    cut = load_cut(cut_home(audit.folder, record, workdirs), record)
    shown = check_task_files(audit, cut, check_analysis)
    with audit.noting():
        check_ledger(audit, run, cut, shown)
    if audit.problems:
        return  # The counts rest on these files.
    outcome = check_rounds(audit, cut)
    if outcome and audit.completed and not audit.problems:
        audit.expect(run["tasks"]["done"] == len(cut.tasks), "run.json miscounts the tasks done.")
        check_published(audit, run, cut, outcome)
        for id in sorted(FollowUp.read(audit.folder).marks.keys() - outcome.findings.keys()):
            audit.problems.append(f"{FOLLOW_UP} marks {id}, which is no finding.")
