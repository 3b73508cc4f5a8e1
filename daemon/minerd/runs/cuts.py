"""Finds a run's cut, which lies in another run's folder if it was reused. All of it blocks."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from minerd.cut.finished import Cut
from minerd.cut.stored import PLAN
from minerd.followup.earlier import EarlierRunSnapshot
from minerd.followup.stored import EARLIER
from minerd.publish.run_facts import RunFacts
from minerd.runs.folder import CUT_INDEX, SELECTION, Pinned
from minerd.runs.record import RunRecord
from minerd.runs.workdirs import runs_in
from minerd_protocol.errors import MinerError, RunDamaged


def cut_home(folder: Path, record: RunRecord, workdirs: Iterable[Path]) -> Path:
    source = record.cut_from
    if source is None:
        return folder
    expected = (folder / source.path).resolve()
    for path, stored in runs_in([expected.parent, folder.parent, *workdirs]):
        if isinstance(stored, RunRecord) and stored.run_id == source.run_id:
            return path
    raise RunDamaged(
        f"This run uses the cut of run {source.run_id}, which is no longer at {expected}.",
        "Put that run's folder back, or beside this one.",
    )


def load_cut(home: Path, record: RunRecord) -> Cut:
    return Cut.load(home / PLAN, record.digests[CUT_INDEX])


def earlier_cuts(record: RunRecord, workdirs: list[Path]) -> Iterator[tuple[Path, Cut]]:
    """The folder and the cut of the run that this one repeats, if they are still there and
    it put the same goal to the same analyst."""
    for folder, other in runs_in(workdirs if record.again_of else ()):
        if not isinstance(other, RunRecord) or other.run_id != record.again_of:
            continue
        if _goal_and_analyst(other) == _goal_and_analyst(record):
            with suppress(MinerError, OSError):
                yield folder, load_cut(cut_home(folder, other, workdirs), other)


def cuts_with_same_goal(record: RunRecord, workdirs: list[Path]) -> Iterator[tuple[Path, Cut]]:
    for folder, other in runs_in(workdirs):
        if not isinstance(other, RunRecord) or other.usage is None:
            continue  # No model ever worked on it.
        if other.goal == record.goal and other.run_id != record.run_id:
            with suppress(MinerError, OSError):
                yield folder, load_cut(cut_home(folder, other, workdirs), other)


def _goal_and_analyst(record: RunRecord) -> tuple[str | None, ...]:
    return record.goal, record.analyst, record.options.model, record.options.command


def earlier_snapshot(folder: Path, record: RunRecord) -> EarlierRunSnapshot | None:
    return (
        EarlierRunSnapshot.read(folder, record.digests[EARLIER])
        if EARLIER in record.digests
        else None
    )


def run_facts(folder: Path, record: RunRecord, cut: Cut) -> RunFacts:
    assert record.coverage is not None
    unusable = Pinned.read(cut.folder.parent, record.digests[SELECTION]).unusable
    damage = [
        {"path": s["source"], "line": each["line"], "reason": each["reason"]}
        for s in cut.sessions()
        for each in s["damage"]
    ]
    return RunFacts(
        folder,
        record.run_id,
        record.goal,
        record.analyst,
        record.options.detail,
        record.options.redact,
        record.coverage.model_dump(mode="json"),
        cut,
        unusable + damage,
        record.usage.model_dump() if record.usage else None,
    )
