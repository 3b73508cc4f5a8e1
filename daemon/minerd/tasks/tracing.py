"""Finds a finding by any id that it has had, and says what became of it. All of it blocks."""

from pathlib import Path

from minerd.cut.finished import Cut
from minerd.findings.finding import Finding
from minerd.findings.sections import FINDING_ID
from minerd.tasks.outputs import Output
from minerd.tasks.rounds import FAILURES_TASK, MergedFindings, failures_round, planned_rounds


def reported(run: Path, cut: Cut, id: str) -> Finding | None:
    """As the task that the id names had it. The run need not be complete."""
    output = Output(run, id.rpartition("/")[0])
    if not FINDING_ID.fullmatch(id) or not (accepted := output.accepted()):
        return None
    if output.kind == "analysis":
        return next((finding for finding in accepted.findings if finding.id == id), None)
    if output.task_id == FAILURES_TASK:
        return MergedFindings.after_all_rounds(run, cut).findings.get(id)
    merged = MergedFindings.after_analysis(run, (task.id for task in cut.tasks))
    for planned in planned_rounds(run):
        planned.tasks = {t: ids for t, ids in planned.tasks.items() if Output(run, t).is_accepted()}
        merged = merged.after(run, planned)
        if output.task_id in planned.tasks:
            return merged.findings.get(id)
    return None


def fate(run: Path, id: str) -> tuple[str, str | None]:
    """Its latest id, and why it was dropped if it was."""
    for planned in filter(None, [failures_round(run), *planned_rounds(run)]):
        for task_id in (task_id for task_id, ids in planned.tasks.items() if id in ids):
            accepted = Output(run, task_id).accepted()
            if accepted is None or accepted.synthesis is None:
                return id, None
            if reason := dict(accepted.synthesis.dropped).get(id):
                return id, reason
            merges = enumerate(accepted.synthesis.merges, 1)
            id = next(f"{task_id}/F{number}" for number, merge in merges if id in merge.merges)
            break
    return id, None
