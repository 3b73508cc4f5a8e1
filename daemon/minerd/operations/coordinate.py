"""The task queue as a coordinator sees it. minerd calls no model here."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from anyio.to_thread import run_sync

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.logs import log
from minerd.base.paging import paginate
from minerd.operations.pipeline import Pipeline
from minerd.runs import states
from minerd.runs.ownership import note_assertion
from minerd.runs.registry import RunRegistry
from minerd.runs.run import Run
from minerd.tasks import review
from minerd.tasks.board import Board
from minerd.tasks.outputs import Accepted, Output, is_task_id, read_output
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import (
    AssertionNeeded,
    ConfirmationNeeded,
    InvalidParams,
    LeaseLost,
    StaleAttempt,
    WrongState,
)
from minerd_protocol.lease import OpenAttempt
from minerd_protocol.run import Failure
from minerd_protocol.task import (
    Assignment,
    AttemptParams,
    FailParams,
    FinishParams,
    InputPage,
    NextParams,
    ReadParams,
    Receipt,
    ReportParams,
)

NAME = "coordinator"


@dataclass
class Coordination:
    registry: RunRegistry
    pipeline: Pipeline

    @asynccontextmanager
    async def _board(self, run: Run, caller: Caller) -> AsyncIterator[Board]:
        async with run.mutex:
            self.registry.check_held(run)
            if run.record.analyst != NAME:
                raise WrongState(
                    f"The {run.record.analyst} analyst does the tasks of run {run.id}."
                )
            if not run.survives_restart or run.work or run.record.state == "cancelling":
                raise WrongState(f"Run {run.id} is {run.record.state}.", state=run.record.state)
            try:
                await run_sync(run.check_lease)
                yield await self.pipeline.board(run, caller)
            except LeaseLost as error:
                if error.details["epoch"] > run.record.lease.epoch:  # Lost by this daemon.
                    await self.registry.release(run)
                raise
            except OSError:
                run.board = None  # A write got part of the way; the folder says how far.
                raise

    async def next(self, run: Run, caller: Caller, request: NextParams) -> Assignment:
        if run.record.state == "completed":
            return Assignment(next_step="The run is complete.")
        if run.record.state in states.AT_REST:
            hint = f"`miner resume {run.id} --analyst coordinator` goes on with it."
            raise WrongState(f"Run {run.id} is {run.record.state}.", hint, state=run.record.state)
        async with self._board(run, caller) as board:
            run.check_owner(caller, request.epoch)
            options, opened = run.record.options, run.record.open_attempts
            if request.delegate and not options.delegates:
                hint = "Ask the user, then `miner resume RUN --analyst coordinator --delegates`."
                raise ConfirmationNeeded("The user has not allowed delegates for this run.", hint)
            for attempt in opened:
                asked_again = request.request_key and attempt.request_key == request.request_key
                same_delegate = request.delegate and attempt.delegate == request.delegate
                if asked_again or same_delegate or not options.delegates:
                    return await run_sync(_assignment, board, attempt)
            await self._advance(run, board)
            taken = {attempt.task_id for attempt in opened}
            task_id = next((id for id in board.missing if id not in taken), None)
            if board.finished:
                return Assignment(
                    can_finish=True, next_step="Every task is accepted: finish the run."
                )
            if task_id is None or len(opened) >= options.concurrency:
                return Assignment(
                    next_step=f"Report or fail an open task: {', '.join(sorted(taken))}."
                )
            number = await run_sync(Output(run.path, task_id).open_attempt, NAME)
            attempt = OpenAttempt(
                task_id=task_id,
                attempt=number,
                delegate=request.delegate,
                request_key=request.request_key,
            )
            assignment = await run_sync(_assignment, board, attempt)
            await run.save(open_attempts=[*opened, attempt])
            log.info("attempt.opened", run_id=run.id, task=task_id, attempt=number)
            return assignment

    async def read(self, run: Run, caller: Caller, request: ReadParams) -> InputPage:
        """Anyone may read: a delegate is seldom the same agent as its coordinator."""
        async with self._board(run, caller) as board:
            _check_open(run, request)
            return await run_sync(_hand_over, board, request)

    async def report(self, run: Run, caller: Caller, request: ReportParams) -> Receipt:
        run.check_owner(caller, request.epoch)
        if is_task_id(request.task) and run.folder and not _is_open(run, request):
            accepted = await run_sync(Output(run.path, request.task).accepted)
            if accepted and accepted.attempt == request.attempt:  # Its reply was lost.
                if await run_sync(self._differs, run, request, accepted):
                    message = f"That attempt at {request.task} was accepted with another text."
                    raise StaleAttempt(message, "To change it, edit the published file and resume.")
                return _receipt(run, request, accepted)
        async with self._board(run, caller) as board:
            run.check_owner(caller, request.epoch)
            _check_open(run, request)
            accepted = await run_sync(Output(run.path, request.task).accepted)
            accepted = accepted or await run_sync(self._accept, board, request)
            run.count_done(board.analysed)
            await self._close(run, request)
            return _receipt(run, request, accepted)

    def _differs(self, run: Run, request: ReportParams, accepted: Accepted) -> bool:
        path, text = Output(run.path, request.task).attempt_path(request.attempt), request.text
        if text is None and path.exists():
            text = read_output(path, self.registry.settings.current.max_output_bytes)
        return text is not None and disk.digest(text.encode()) != accepted.output

    def _accept(self, board: Board, request: ReportParams) -> Accepted:
        task, settings = board.task(request.task), self.registry.settings.current
        if request.finding_ids not in (None, list(task.findings)):
            message = f"Those are not the ordered inputs of {request.task}."
            raise InvalidParams(message, "Give the findingIds of `task next`, or none.")
        path = task.output.attempt_path(request.attempt)
        text = (
            read_output(path, settings.max_output_bytes) if request.text is None else request.text
        )
        if len(text.encode()) > settings.max_output_bytes:
            raise settings.exceeded("max_output_bytes", "The output")
        read = task.output.attempt(request.attempt).pages_read
        proven = len(read) == len(paginate(task.prompt))
        accepted = Accepted(request.attempt, NAME, "proven" if proven else "asserted", task.digests)
        board.accept(task, text, accepted)
        return accepted

    async def fail(self, run: Run, caller: Caller, request: FailParams) -> None:
        run.check_owner(caller, request.epoch)
        if is_task_id(request.task) and run.folder and not _is_open(run, request):
            attempt = await run_sync(Output(run.path, request.task).attempt, request.attempt)
            if attempt.failure:  # Its reply was lost.
                return
        async with self._board(run, caller):
            run.check_owner(caller, request.epoch)
            _check_open(run, request)
            await run_sync(Output(run.path, request.task).fail, request.attempt, request.reason)
            why = Failure(
                kind="task-failed",
                message=f"{request.task} failed: {request.reason}",
                hint="Mend the cause, then resume the run.",
            )
            await self._close(run, request, why)

    async def finish(self, run: Run, caller: Caller, request: FinishParams) -> None:
        run.check_owner(caller, request.epoch)
        if run.record.state != "completed" and not (run.work and run.record.analyst == NAME):
            async with self._board(run, caller) as board:
                run.check_owner(caller, request.epoch)
                await self._advance(run, board)
                if not board.finished:
                    waiting = (
                        f"{plural(len(board.missing), 'task')} ({next(iter(board.missing))} first)"
                    )
                    hint = "A file alone is not enough: `miner task report` has to accept it."
                    raise WrongState(f"Run {run.id} still waits for {waiting}.", hint)
                if not (request.coverage_verified and request.workers_finished):
                    raise AssertionNeeded(
                        "Finishing needs your word that every input was read to its end, and "
                        "that no delegate still works.",
                        "If both hold, pass --coverage-verified and --workers-finished.",
                    )
                await run_sync(review.settle, board, [], [], 0)
                note_assertion(run, "coverageVerified", caller)
                note_assertion(run, "workersFinished", caller)
                self.registry.start(run, lambda: self.pipeline.publish(run, board))
        await run.wait_until(lambda: run.work is None)

    async def _advance(self, run: Run, board: Board) -> None:
        await run_sync(board.advance)
        if board.round and run.record.state == "analyzing":
            await run.save("analysed")

    async def _close(self, run: Run, closed: AttemptParams, why: Failure | None = None) -> None:
        """A blocked run is held until its last open attempt is in."""
        others = [attempt for attempt in run.record.open_attempts if attempt.task_id != closed.task]
        blocks = why and run.record.state != "blocked"
        failure = why or run.record.failure
        await run.save("block" if blocks else None, open_attempts=others, failure=failure)
        log.info("attempt.closed", run_id=run.id, task=closed.task, failed=bool(why))
        if run.record.state == "blocked" and not others:
            await self.registry.release(run)


def _is_open(run: Run, of: AttemptParams) -> bool:
    return any((a.task_id, a.attempt) == (of.task, of.attempt) for a in run.record.open_attempts)


def _check_open(run: Run, of: AttemptParams) -> None:
    if not _is_open(run, of):
        raise StaleAttempt(f"Attempt {of.attempt} at {of.task} is not open.")


def _receipt(run: Run, of: AttemptParams, accepted: Accepted) -> Receipt:
    return Receipt(
        task_id=of.task,
        attempt=of.attempt,
        findings=len(accepted.synthesis.merges if accepted.synthesis else accepted.findings),
        delivery=accepted.delivery,
        tasks=run.record.tasks,
    )


def _assignment(board: Board, attempt: OpenAttempt) -> Assignment:
    task = board.task(attempt.task_id)
    instructions, inputs = task.write_files()
    return Assignment(
        task_id=attempt.task_id,
        kind=task.output.kind,
        attempt=attempt.attempt,
        instructions_path=str(instructions),
        input_paths=[str(inputs)],
        output_path=str(task.output.attempt_path(attempt.attempt)),
        finding_ids=list(task.findings),
        pages=len(paginate(task.prompt)),
        next_step="Read every page with `task read`, write the output, then `task report`.",
    )


def _hand_over(board: Board, request: ReadParams) -> InputPage:
    task = board.task(request.task)
    pages = paginate(task.prompt)
    if request.page > len(pages):
        raise InvalidParams(
            f"{request.task} has {plural(len(pages), 'page')}.", "Ask for one of those."
        )
    attempt = task.output.attempt(request.attempt)
    attempt.pages_read = sorted({*attempt.pages_read, request.page})
    task.output.save_attempt(request.attempt, attempt)
    return InputPage(
        text=pages[request.page - 1],
        page=request.page,
        pages=len(pages),
        delivered=len(attempt.pages_read) == len(pages),
    )
