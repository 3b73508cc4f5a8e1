"""Checks a run's files against their digests, and the ledger's totals against each other."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from minerd.catalog.pins import Pin
from minerd.cut.finished import Cut, CutTask
from minerd.cut.passage import Passage
from minerd.cut.stored import NOT_MATCHING
from minerd.operations.verify.audit import Audit
from minerd.publish.findings_file import FINDINGS
from minerd.publish.seal import REPORT, sealed_origin
from minerd.publish.summary import SUMMARY
from minerd.runs.folder import CUT_INDEX, SELECTION, Pinned
from minerd.runs.stored import StoredRun
from minerd.tasks.rounds import stored_failures_round
from minerd_protocol.errors import RunDamaged


def check_digests(audit: Audit, run: StoredRun) -> None:
    digests = run["digests"]
    for name in sorted(digests.keys() - {CUT_INDEX, SELECTION}):
        with audit.noting():
            audit.read(audit.folder / name, digests[name])
    if REPORT in run["sealed"]:
        audit.files += 1
        with audit.noting():
            sealed_origin(audit.folder)
    needed = {SELECTION}
    if run["cut"]:
        needed.add(CUT_INDEX)
    if audit.completed:
        needed |= {SUMMARY, FINDINGS}
    if unvouched := needed - digests.keys():
        raise RunDamaged(f"run.json has no digest of {', '.join(sorted(unvouched))}.")


def check_task_files(
    audit: Audit, cut: Cut, check_output: Callable[[Audit, CutTask, list[Passage]], None]
) -> dict[str, int] | None:
    """Returns how many entries of each session the labels stand for, if all could be read."""
    ids = {task.id for task in cut.all_tasks}
    for parent in (cut.folder, audit.folder / "analyze"):
        for extra in sorted(path for path in parent.glob("T*") if path.name not in ids):
            audit.problems.append(f"{extra} is no task of this run.")
    shown: dict[str, set[int | None]] = {}
    unread = set(ids)
    wide = {task.id for task in cut.wide_tasks}
    has_failures = stored_failures_round(audit.folder) is not None
    for task in cut.all_tasks:
        with audit.noting():
            for name, digest in task.digests.items():
                audit.read(task.folder / name, digest)
            passages = task.passages()
            unread.remove(task.id)
            for passage in passages if task.id not in wide else ():
                entries = shown.setdefault(passage.session.source, set())
                entries.update((passage.entry, passage.call_entry))
            if task.id not in wide or has_failures:
                check_output(audit, task, passages)
    return None if unread else {source: len(e - {None}) for source, e in shown.items()}


def check_ledger(audit: Audit, run: StoredRun, cut: Cut, shown: dict[str, int] | None) -> None:
    totals, coverage = run["cut"], run["coverage"]
    assert totals is not None
    assert coverage is not None
    pins = Pinned.read(cut.folder.parent, run["digests"][SELECTION]).files
    sessions = cut.sessions()
    audit.files += 3
    audit.expect(
        {s["source"]: s["entries"] for s in sessions} == {p.source: p.entries for p in pins},
        "The ledger does not account for the entries that were confirmed.",
    )
    omitted: Counter[str] = Counter()
    for session in sessions:
        own = {reason: left_out["entries"] for reason, left_out in session["omitted"].items()}
        omitted.update(own)
        if shown is not None:
            accounted = session["entries"] - sum(own.values())
            audit.expect(
                shown.get(session["source"], 0) == session["shown"] == accounted,
                f"The ledger's totals for {session['source']} do not add up.",
            )
    audit.expect(
        all(value == cut.totals.get(name) for name, value in totals.items())
        and totals["entries"] == sum(session["entries"] for session in sessions)
        and totals["shown"] == sum(session["shown"] for session in sessions)
        and totals["cycles"] == sum(session["cycles"] for session in sessions)
        and Counter(totals["omitted"]) == omitted
        and run["tasks"]["total"] == len(cut.tasks),
        "The cut's totals in run.json are not those of the ledger.",
    )
    _check_matching(audit, run, cut, pins)
    audit.expect(
        (coverage["sessions"], coverage["bytes"]) == (len(pins), sum(pin.length for pin in pins)),
        f"The coverage in run.json is not that of {SELECTION}.",
    )


def _check_matching(audit: Audit, run: StoredRun, cut: Cut, pins: Sequence[Pin]) -> None:
    """A run that a search narrowed says so, and shows only the cycles that were confirmed."""
    matching = run["coverage"] and run["coverage"].get("matching")
    audit.expect(
        all((pin.cycles is not None) == bool(matching) for pin in pins)
        and bool(matching or not cut.totals["omitted"].get(NOT_MATCHING)),
        f"run.json and {SELECTION} disagree on whether a search narrowed the run.",
    )
    by_source = {pin.source: pin for pin in pins}
    for task in cut.all_tasks if matching else ():
        with suppress(RunDamaged):  # It was noted with the task's files.
            audit.expect(
                all(
                    (pin := by_source.get(session["source"])) and pin.has_cycle(row["cycle"])
                    for session in task.labels()
                    for row in session["labels"]
                ),
                f"{task.id} shows a cycle that the search did not select.",
            )
