"""The work that the daemon does for a run: the cut, its own analysts' tasks, and the report."""

import shutil
from dataclasses import replace
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd import disk
from minerd.analysis.instructions import analysis_instructions, snippet_tokens
from minerd.analysis.outputs import RECORD, Output
from minerd.analysis.report import ReportJob, write_report
from minerd.analysis.signals import analyst as signals
from minerd.caller import Caller
from minerd.catalog.selection import window_of
from minerd.evidence import cut as cuts
from minerd.evidence.cut import Cut
from minerd.evidence.cutter import CutJob, CutOptions, CutPart, cut_sessions, plan_jobs
from minerd.logs import log
from minerd.processes.pool import Pool
from minerd.runs.folder import CUT_INDEX, PLAN, SELECTION, Pinned
from minerd.runs.history import History
from minerd.runs.holder import Holder
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd_protocol.errors import SourceChanged
from minerd_protocol.run import CutTotals, TaskCounts

_TASKS_IN_A_JOB = 16


def load_cut(folder: Path, record: RunRecord) -> Cut:
    return Cut.load(folder / PLAN, record.digests[CUT_INDEX])


def report_job(folder: Path, record: RunRecord, cut: Cut) -> ReportJob:
    assert record.coverage is not None
    return ReportJob(
        folder,
        record.run_id,
        record.goal,
        record.analyst,
        record.options.detail,
        record.options.redact,
        record.coverage.model_dump(mode="json"),
        cut,
        Pinned.read(cut.folder.parent, record.digests[SELECTION]).unusable,
    )


class Pipeline:
    def __init__(self, holder: Holder, history: History) -> None:
        self._holder = holder
        self._history = history

    async def prepare(self, run: Run, caller: Caller) -> None:
        async def work() -> None:
            await self._cut(run)
            if run.record.analyst == "signals":
                await self._signals(run)

        async with run.turn:
            run.check_owner(caller)
            if run.record.state == "preparing" or run.record.cut:
                return
            self._holder.check_held(run)
            await run.save("prepare")
            self._holder.start(run, work)

    def _pool(self, run: Run) -> Pool:
        return replace(self._history.pool(run.record.options.workers), badge=run.badge)

    async def _cut(self, run: Run) -> None:
        stage, plan = run.path / f".{PLAN}{disk.TEMPORARY_SUFFIX}", run.path / PLAN
        jobs = await run_sync(self._stage, run.record, stage, plan)
        parts: dict[int, CutPart] = {}
        total, done = sum(job.size for job in jobs), 0

        async def keep(job: CutJob, part: CutPart) -> None:
            nonlocal done
            parts[job.number] = part
            done += job.size
            run.report("cut", done, total)

        run.report("cut", 0, total)
        try:
            await self._pool(run).each(cut_sessions, sorted(jobs, key=lambda j: -j.size), keep)
            in_order = [parts[job.number] for job in jobs]
            digest = await run_sync(cuts.publish, stage, in_order, plan)
        except SourceChanged as error:
            self._history.catalog.distrust(error.details["path"])
            raise
        finally:
            with anyio.CancelScope(shield=True):
                await run_sync(shutil.rmtree, stage, True)
        totals = CutTotals.model_validate((await run_sync(Cut.load, plan, digest)).totals)
        digests = {**run.record.digests, CUT_INDEX: digest}
        await run.save("cut", cut=totals, tasks=TaskCounts(total=totals.tasks), digests=digests)

    def _stage(self, record: RunRecord, stage: Path, plan: Path) -> list[CutJob]:
        assert record.coverage is not None
        # A plan that the record does not name was never acknowledged.
        for leftover in (stage, plan):
            shutil.rmtree(leftover, ignore_errors=True)
        stage.mkdir(0o700)
        options = CutOptions(
            window_of(record.coverage.timeframe),
            record.options.detail,
            record.options.redact,
            snippet_tokens(record.options.task_tokens),
            self._holder.settings.current.max_session_line_bytes,
            analysis_instructions(record.goal),
        )
        return plan_jobs(Pinned.read(plan.parent, record.digests[SELECTION]).files, options, stage)

    async def _signals(self, run: Run) -> None:
        cut, pool = await run_sync(load_cut, run.path, run.record), self._pool(run)
        missing = await run_sync(
            lambda: [t for t in cut.tasks if not (Output(run.path, t.id).folder / RECORD).exists()]
        )
        total = len(cut.tasks)

        async def count(job: signals.SignalsJob, withdrawn: int) -> None:
            if withdrawn:
                log.warning("signals.misquoted", run_id=run.id, citations=withdrawn)
            run.count_done(run.record.tasks.done + len(job.tasks))

        run.count_done(total - len(missing))
        jobs = (
            signals.SignalsJob(run.path, missing[start : start + _TASKS_IN_A_JOB])
            for start in range(0, len(missing), _TASKS_IN_A_JOB)
        )
        await pool.each(signals.analyse, jobs, count)
        await run.save("analysed")
        run.report("synthesis", 0, 1)
        await pool.call(signals.synthesise, signals.SignalsJob(run.path, cut.tasks))
        await self.publish(run, cut)

    async def publish(self, run: Run, cut: Cut) -> None:
        job = await run_sync(report_job, run.path, run.record, cut)
        digests = await self._pool(run).call(write_report, job)
        await run.save("finish", digests=run.record.digests | digests)
