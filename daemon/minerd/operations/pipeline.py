"""The work that the daemon does for a run: the cut, its own analysts' tasks, and the report."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from anyio.to_thread import run_sync

from minerd.analysts.earlier_answers import inherit_analyses
from minerd.analysts.signals import analyst as signals
from minerd.base.caller import Caller
from minerd.base.git import git_environment
from minerd.base.logs import log
from minerd.operations.followup_jobs import RunHandle, publish
from minerd.operations.history import History
from minerd.operations.model_work import analyse_with
from minerd.operations.preparation import make_cut
from minerd.processes.pool import Pool
from minerd.publish.seal import REPORT
from minerd.runs import cuts
from minerd.runs.record import RunRecord
from minerd.runs.registry import RunRegistry
from minerd.runs.run import Run
from minerd.tasks.board import Board, Brief
from minerd_protocol.errors import SourceChanged, WrongState

_TASKS_IN_A_JOB = 32


class Pipeline:
    def __init__(self, registry: RunRegistry, history: History) -> None:
        self._registry = registry
        self._history = history

    def with_limits(
        self, record: RunRecord, workers: int | None, concurrency: int | None
    ) -> RunRecord:
        limits = {
            "concurrency": concurrency or self._registry.settings.current.concurrency,
            "workers": self._history.pool(workers).size,
        }
        return record.model_copy(update={"options": record.options.model_copy(update=limits)})

    async def approve(self, run: Run, caller: Caller) -> None:
        async with run.mutex:
            run.check_owner(caller)
            if run.record.awaits_approval:
                self._registry.check_held(run)
                if run.record.estimate is None:
                    hint = "Wait for it with run.watch, until `prepared`."
                    raise WrongState(f"Run {run.id} has no estimate to approve yet.", hint)
                await run.save(awaits_approval=False)

    async def prepare(self, run: Run, caller: Caller) -> None:
        async def work() -> None:
            limit = self._registry.settings.current.max_session_line_bytes
            try:
                await make_cut(run, self._pool(run), limit)
            except SourceChanged as error:
                self._history.catalog.distrust(error.details["path"])
                raise
            await self._analyse(run, caller)

        async with run.mutex:
            run.check_owner(caller)
            if run.record.state == "preparing" or run.record.cut:
                return
            self._registry.check_held(run)
            await run.save("prepare")
            self._registry.start(run, work)

    def analyse(self, run: Run, caller: Caller) -> None:
        if run.record.analyst != "coordinator":
            self._registry.start(run, lambda: self._analyse(run, caller))

    async def cut_home(self, run: Run, caller: Caller) -> Path:
        known = await run_sync(self._registry.known_workdirs, caller)
        return await run_sync(cuts.cut_home, run.path, run.record, known)

    async def board(self, run: Run, caller: Caller, *, reload: bool = False) -> Board:
        if run.board is None or reload:
            record = run.record
            cut = await run_sync(cuts.load_cut, await self.cut_home(run, caller), record)
            tokens = record.options.task_tokens
            fitting = run.chosen.fit(tokens) if run.chosen else tokens
            answer = run.chosen.model.answer_tokens if run.chosen and run.chosen.model else None
            brief = Brief(record.goal, tokens, fitting, answer, caller.environment)
            board = await run_sync(Board, run.path, cut, brief)
            if record.again_of and record.analyst == "coordinator" and not reload:
                known = await run_sync(self._registry.known_workdirs, caller)
                earlier = cuts.earlier_cuts(record, known)
                await run_sync(inherit_analyses, board, earlier)
                run.count_done(board.analysed)
            run.board = board
        return run.board

    async def publish(self, run: Run, board: Board, *first: Callable[[], object]) -> None:
        """The worker does `first` beforehand, which spares the start of another."""
        homes = [board.cut.folder.parent.parent]
        subject = RunHandle(run.path, run.record, homes, git_environment(board.brief.environment))
        results = []

        async def keep(_: object, result: Any) -> None:
            results.append(result)

        steps: list[Any] = [*first, partial(publish, subject)]
        await replace(self._pool(run), size=1).each(operator.call, steps, keep)
        await run.save("finish", digests=run.record.digests | results[-1], sealed=[REPORT])

    def _pool(self, run: Run) -> Pool:
        return replace(
            self._history.pool(run.record.options.workers), child_marker=run.child_marker
        )

    async def _analyse(self, run: Run, caller: Caller) -> None:
        if run.record.analyst == "coordinator":
            return
        board = await self.board(run, caller)
        if run.chosen and run.chosen.model:
            known = await run_sync(self._registry.known_workdirs, caller)
            await analyse_with(run.chosen.model, run, board, self._registry.settings.current, known)
            await self.publish(run, board)
        else:
            await self._signals(run, board)

    async def _signals(self, run: Run, board: Board) -> None:
        tasks, pool = board.cut.tasks, self._pool(run)
        missing = [task for task in tasks if task.id in board.missing]

        async def count(job: signals.SignalsJob, withdrawn: int) -> None:
            if withdrawn:
                log.warning("signals.misquoted", run_id=run.id, citations=withdrawn)
            run.count_done(run.record.tasks.done + len(job.tasks))

        run.count_done(len(tasks) - len(missing))
        jobs = (
            signals.SignalsJob(run.path, missing[start : start + _TASKS_IN_A_JOB])
            for start in range(0, len(missing), _TASKS_IN_A_JOB)
        )
        await pool.each(signals.analyse, jobs, count)
        await run.save("analysed")
        run.report("synthesis", 0, 1)
        if board.finished:
            await self.publish(run, board)
        else:
            synthesise = partial(signals.synthesise, signals.SignalsJob(run.path, tasks))
            await self.publish(run, board, synthesise)
