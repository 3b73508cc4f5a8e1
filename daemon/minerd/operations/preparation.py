"""Makes a run's cut from its pinned selection."""

import shutil
from collections.abc import Callable
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.base import disk
from minerd.catalog.selection import window_of
from minerd.cut import finished as cuts
from minerd.cut.cutter import CutJob, CutOptions, CutPart, cut_sessions, plan_jobs
from minerd.cut.narrow.job import NarrowJob, narrow
from minerd.processes.pool import Pool
from minerd.runs.cuts import earlier_snapshot
from minerd.runs.folder import CUT_INDEX, PLAN, SELECTION, Pinned
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd.tasks.prompts import analysis_instructions, snippet_tokens
from minerd_protocol.run import CutTotals, TaskCounts

# It takes a phase, and how much of its total is done.
Report = Callable[[str, int, int], None]


async def make_cut(run: Run, pool: Pool, max_line_bytes: int) -> None:
    stage, plan = run.path / f".{PLAN}{disk.TEMPORARY_SUFFIX}", run.path / PLAN
    try:
        digest = await stage_cut(run.record, stage, pool, max_line_bytes, run.report)
        await run_sync(cuts.publish, stage, plan)
    finally:
        with anyio.CancelScope(shield=True):
            await run_sync(shutil.rmtree, stage, True)
    totals = CutTotals.model_validate((await run_sync(cuts.Cut.load, plan, digest)).totals)
    digests = {**run.record.digests, CUT_INDEX: digest}
    await run.save("cut", cut=totals, tasks=TaskCounts(total=totals.tasks), digests=digests)


async def stage_cut(
    record: RunRecord, stage: Path, pool: Pool, max_line_bytes: int, report: Report
) -> str:
    """The pinned selection lies beside the stage. Returns the digest of the cut's index."""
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
    total = sum(job.size for job in jobs)
    report("cut", 0, total)
    await pool.each(cut_sessions, sorted(jobs, key=lambda job: -job.size), keep)
    digest = await run_sync(cuts.write_index, wide, [parts[job.number] for job in jobs])
    if wide != stage:
        cut = await run_sync(cuts.Cut.load, wide, digest)
        digest = await pool.call(narrow, NarrowJob(cut, options, stage, groups))
        await run_sync(shutil.rmtree, wide)
    return digest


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
