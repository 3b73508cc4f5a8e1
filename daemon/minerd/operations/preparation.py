"""Makes a run's cut from its pinned selection."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import anyio
from anyio.to_thread import run_sync

from minerd.base import disk
from minerd.base.logs import log
from minerd.base.run_cache import find_notes, runs_with_notes
from minerd.catalog.selection import window_of
from minerd.cut import finished as cuts
from minerd.cut import unchanged
from minerd.cut.cutter import CutJob, CutOptions, CutPart, cut_sessions, plan_jobs
from minerd.cut.narrow.job import NarrowJob, narrow
from minerd.cut.stored import PLAN
from minerd.cut.unchanged import CutGroup
from minerd.processes.pool import Pool
from minerd.runs.cuts import earlier_snapshot
from minerd.runs.folder import CUT_INDEX, SELECTION, Pinned
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd.tasks.prompts import analysis_instructions, snippet_tokens
from minerd_protocol.run import CutTotals, TaskCounts

# It takes a phase, and how much of its total is done.
Report = Callable[[str, int, int], None]


class StagedCut(NamedTuple):
    digest: str  # That of its index.
    groups: dict[str, CutGroup]  # By key.


async def make_cut(run: Run, pool: Pool, max_line_bytes: int, workdirs: list[Path]) -> None:
    stage, plan = run.path / f".{PLAN}{disk.TEMPORARY_SUFFIX}", run.path / PLAN
    try:
        staged = await stage_cut(run.record, stage, pool, max_line_bytes, workdirs, run.report)
        await run_sync(cuts.publish, stage, plan)
    finally:
        with anyio.CancelScope(shield=True):
            await run_sync(shutil.rmtree, stage, True)
    cut = await run_sync(cuts.Cut.load, plan, staged.digest)
    await run_sync(unchanged.note_groups, run.path, cut, staged.groups)
    totals = CutTotals.model_validate(cut.totals)
    digests = {**run.record.digests, CUT_INDEX: staged.digest}
    await run.save("cut", cut=totals, tasks=TaskCounts(total=totals.tasks), digests=digests)


async def stage_cut(
    record: RunRecord,
    stage: Path,
    pool: Pool,
    max_line_bytes: int,
    workdirs: list[Path],
    report: Report,
) -> StagedCut:
    """The pinned selection lies beside the stage. The runs in `workdirs` may spare some work."""
    wide = stage / "wide" if record.options.detail == "prompts" else stage
    parts: dict[int, CutPart] = {}
    done = 0

    async def keep(job: CutJob, part: CutPart) -> None:
        nonlocal done
        parts[job.number] = part
        done += job.size
        report("cut", done, total)

    options = await run_sync(cut_options, record, max_line_bytes)
    groups = await run_sync(_earlier_groups, stage.parent, record)
    jobs = await run_sync(_stage, record, stage, wide, options, groups if wide == stage else {})
    keys = await run_sync(_hand_out_notes, jobs, options, workdirs, stage.parent)
    total = sum(job.size for job in jobs)
    report("cut", 0, total)
    longest_first = sorted(jobs, key=lambda job: (len(job.earlier) == len(job.groups), -job.size))
    await pool.each(cut_sessions, longest_first, keep)
    in_order = [parts[job.number] for job in jobs]
    digest = await run_sync(cuts.write_index, wide, in_order)
    if wide != stage:
        cut = await run_sync(cuts.Cut.load, wide, digest)
        digest = await pool.call(narrow, NarrowJob(cut, options, stage, groups))
        await run_sync(shutil.rmtree, wide)
    log.info("cut.staged", groups=len(keys), copied=sum(part.copied for part in in_order))
    made = (group for part in in_order for group in part.groups)
    return StagedCut(digest, dict(zip(keys, made, strict=True)))


def _hand_out_notes(
    jobs: list[CutJob], options: CutOptions, workdirs: list[Path], own: Path
) -> list[str]:
    """Tells the jobs which of their groups were cut before. Returns the key of every group."""
    keys = unchanged.keys_of((group for job in jobs for group in job.groups), options)
    notes = find_notes(runs_with_notes(workdirs, own), unchanged.NOTES, keys)
    places = ((job, number) for job in jobs for number in range(len(job.groups)))
    for key, (job, number) in zip(keys, places, strict=True):
        if key in notes:
            job.earlier[number] = notes[key]
    return keys


def cut_options(record: RunRecord, max_line_bytes: int) -> CutOptions:
    assert record.coverage is not None
    return CutOptions(
        window_of(record.coverage.timeframe),
        record.options.detail,
        record.options.redact,
        snippet_tokens(record.options.task_tokens),
        max_line_bytes,
        analysis_instructions(record.goal, record.options.task_tokens),
    )


def _stage(
    record: RunRecord, stage: Path, wide: Path, options: CutOptions, groups: dict[str, int]
) -> list[CutJob]:
    # A plan that the record does not name was never acknowledged.
    for leftover in (stage, stage.with_name(PLAN)):
        shutil.rmtree(leftover, ignore_errors=True)
    stage.mkdir(0o700)
    wide.mkdir(0o700, exist_ok=True)
    pins = Pinned.read(stage.parent, record.digests[SELECTION]).files
    return plan_jobs(pins, options, wide, groups)


def _earlier_groups(folder: Path, record: RunRecord) -> dict[str, int]:
    earlier = earlier_snapshot(folder, record)
    return earlier.groups if earlier else {}
