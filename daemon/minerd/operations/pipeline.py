"""The work that the daemon does for a run, in order: the cut, the tasks, and publishing."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst
from minerd.analysts.earlier_answers import inherit_analyses
from minerd.analysts.signals.beside import find_failures
from minerd.base.caller import Caller
from minerd.base.git import git_environment
from minerd.base.run_cache import runs_with_notes
from minerd.cut.finished import Cut
from minerd.harnesses.places import folder_settings
from minerd.operations import result_jobs
from minerd.operations.preparation import make_cut
from minerd.operations.services import Services
from minerd.processes.crew import Crew
from minerd.processes.pool import Pool
from minerd.publish.seal import REPORT
from minerd.runs import cuts
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd.tasks.board import Board
from minerd.tasks.rounds import LastStep
from minerd.tasks.task import Brief
from minerd_protocol.errors import SourceChanged, WrongState
from minerd_protocol.run import Estimate, Usage

# How far a run's estimate may exceed that of its confirmed plan before the user is asked again.
_LEEWAY = 1.1


def with_limits(
    services: Services, record: RunRecord, workers: int | None, concurrency: int | None
) -> RunRecord:
    limits = {
        "concurrency": concurrency or services.settings.current.concurrency,
        "workers": services.history.pool(workers).size,
    }
    return record.model_copy(update={"options": record.options.model_copy(update=limits)})


async def approve(services: Services, run: Run, caller: Caller) -> None:
    async with run.mutex:
        run.check_owner(caller)
        if run.record.awaits_approval:
            services.registry.check_held(run)
            if run.record.estimate is None:
                hint = "Wait for it with run.watch, until `prepared`."
                raise WrongState(f"Run {run.id} has no estimate to approve yet.", hint)
            await run.save(awaits_approval=False)


async def prepare(services: Services, run: Run, caller: Caller) -> None:
    async def work() -> None:
        limit = services.settings.current.max_session_line_bytes
        try:
            await make_cut(run, _pool(services, run), limit, await services.workdirs(caller))
        except SourceChanged as error:
            services.catalog.distrust(error.details["path"])
            raise
        if not run.record.has_external_analyst:
            await _analyse(services, run, caller, run.offer.approved if run.offer else None)

    async with run.mutex:
        run.check_owner(caller)
        if run.record.state == "preparing" or run.record.cut:
            return
        services.registry.check_held(run)
        await run.save("prepare")
        services.registry.start(run, work)


def start_analysis(services: Services, run: Run, caller: Caller) -> None:
    if not run.record.has_external_analyst:
        services.registry.start(run, lambda: _analyse(services, run, caller))


async def cut_home(services: Services, run: Run, caller: Caller) -> Path:
    return await run_sync(cuts.cut_home, run.path, run.record, await services.workdirs(caller))


def brief(record: RunRecord, analyst: Analyst | None, caller: Caller) -> Brief:
    tokens = record.options.task_tokens
    fitting = analyst.fit(tokens) if analyst else tokens
    answer = analyst.llm.answer_tokens if analyst and analyst.llm else None
    return Brief(record.goal, tokens, fitting, answer, caller.environment)


async def board(services: Services, run: Run, caller: Caller, *, reload: bool = False) -> Board:
    if run.board is None or reload:
        record = run.record
        cut = await run_sync(cuts.load_cut, await cut_home(services, run, caller), record)
        loaded = await run_sync(Board, run.path, cut, brief(record, run.analyst, caller))
        if record.again_of and record.has_external_analyst and not reload:
            earlier = cuts.earlier_cuts(record, await services.workdirs(caller))
            await run_sync(inherit_analyses, loaded, earlier)
            run.count_done(loaded.analysed)
        run.board = loaded
    return run.board


async def publish(services: Services, run: Run, board: Board) -> None:
    await _complete(run, await _write_results(run, board, _pool(services, run)))


async def _write_results(
    run: Run, board: Board, workers: Pool | Crew, *first: LastStep
) -> dict[str, str]:
    before = [*first, *await find_failures(board, workers)]
    return await workers.call(partial(result_jobs.publish, first=before), _handle(run, board))


async def _complete(run: Run, digests: dict[str, str]) -> None:
    await run.save("finish", digests=run.record.digests | digests, sealed=[REPORT])


def _handle(run: Run, board: Board) -> result_jobs.RunHandle:
    given = board.brief.environment
    environment = git_environment(given) | folder_settings(given)
    return result_jobs.RunHandle(
        run.path, run.record, [board.cut.folder.parent.parent], environment
    )


def _pool(services: Services, run: Run) -> Pool:
    pool = services.history.pool(run.record.options.workers)
    return replace(pool, child_marker=run.child_marker)


async def _analyse(
    services: Services, run: Run, caller: Caller, approved: Estimate | None = None
) -> None:
    assert run.analyst is not None
    tasks, workdirs = await board(services, run, caller), await services.workdirs(caller)
    await run.analyst.work(_RunAtWork(services, run, tasks, workdirs, approved))


class _RunAtWork:
    """The side of a run that `analysts.analyst.RunAtWork` describes."""

    def __init__(
        self,
        services: Services,
        run: Run,
        board: Board,
        workdirs: list[Path],
        approved: Estimate | None,
    ) -> None:
        self._services, self._run, self._workdirs = services, run, workdirs
        self._approved = approved
        self.id = run.id
        self.board = board
        self.pool = _pool(services, run)
        self.options = run.record.options
        self.settings = services.settings.current
        self.child_marker = run.child_marker

    def count_done(self, analysed: int) -> None:
        self._run.count_done(analysed)

    def report(self, phase: str, done: int, total: int) -> None:
        self._run.report(phase, done, total)

    def note_usage(self, usage: Usage) -> None:
        self._run.record.usage = usage

    def earlier_cuts(self) -> Iterable[tuple[Path, Cut]]:
        return cuts.earlier_cuts(self._run.record, self._workdirs)

    def cuts_with_same_goal(self) -> Iterable[tuple[Path, Cut]]:
        return cuts.cuts_with_same_goal(self._run.record, self._workdirs)

    async def await_approval(self, estimate: Estimate, usage: Usage) -> None:
        shown = self._approved
        covered = shown and estimate.input_tokens <= shown.input_tokens * _LEEWAY
        awaits = self._run.record.awaits_approval and not covered
        await self._run.save(estimate=estimate, usage=usage, awaits_approval=awaits)
        await self._run.wait_until(lambda: not self._run.record.awaits_approval)

    async def end_analysis(self) -> None:
        if self._run.record.state == "analyzing":
            await self._run.save("analysed")

    def runs_with_notes(self) -> list[Path]:
        return runs_with_notes(self._workdirs, self._run.path)

    async def publish(self) -> None:
        await publish(self._services, self._run, self.board)

    async def prepare_results(self, crew: Crew) -> None:
        await crew.call(result_jobs.prepare_to_publish, _handle(self._run, self.board))

    async def write_results(self, crew: Crew, *first: LastStep) -> dict[str, str]:
        return await _write_results(self._run, self.board, crew, *first)

    async def complete(self, digests: dict[str, str]) -> None:
        await _complete(self._run, digests)
