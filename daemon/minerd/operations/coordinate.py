"""The task queue as a coordinator sees it. minerd calls no model here."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import islice

from anyio.to_thread import run_sync

from minerd.analysts.pointers import find_pointers
from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.logs import log
from minerd.base.paging import paginate
from minerd.operations import pipeline, review
from minerd.operations.services import Services
from minerd.runs import states
from minerd.runs.ownership import note_assertion
from minerd.runs.run import Run
from minerd.tasks.attempts import fail_attempt, open_attempt, read_attempt, save_attempt
from minerd.tasks.board import Board
from minerd.tasks.inert import as_checked, escaped
from minerd.tasks.outputs import Accepted, Output, is_task_id, read_output
from minerd_protocol._remedies import THE_RUN, command, option, remedy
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

# A worker takes longer to start than to find the pointers of this many tasks.
_POINTERS_AHEAD = 8


@asynccontextmanager
async def _board(services: Services, run: Run, caller: Caller) -> AsyncIterator[Board]:
    async with run.mutex:
        services.registry.check_held(run)
        if not run.record.has_external_analyst:
            raise WrongState(f"The {run.record.analyst} analyst does the tasks of run {run.id}.")
        if not run.survives_restart or run.work or run.record.state == "cancelling":
            raise WrongState(f"Run {run.id} is {run.record.state}.", state=run.record.state)
        try:
            await run_sync(run.check_lease)
            yield await pipeline.board(services, run, caller)
        except LeaseLost as error:
            if error.details["epoch"] > run.record.lease.epoch:  # Lost by this daemon.
                await services.registry.release(run)
            raise
        except OSError:
            run.board = None  # A write got part of the way; the folder says how far.
            raise


async def next_task(
    services: Services, run: Run, caller: Caller, request: NextParams
) -> Assignment:
    if run.record.state == "completed":
        return Assignment(next_step="The run is complete.")
    if run.record.state in states.AT_REST:
        hint = remedy("{} goes on with it.", command("resume", run.id, "--analyst", "coordinator"))
        raise WrongState(f"Run {run.id} is {run.record.state}.", hint, state=run.record.state)
    async with _board(services, run, caller) as board:
        run.check_owner(caller, request.epoch)
        options, opened = run.record.options, run.record.open_attempts
        if request.delegate and not options.delegates:
            hint = remedy(
                "Ask the user, then {}.",
                command("resume", THE_RUN, "--analyst", "coordinator", "--delegates"),
            )
            raise ConfirmationNeeded("The user has not allowed delegates for this run.", hint)
        for attempt in opened:
            asked_again = request.request_key and attempt.request_key == request.request_key
            same_delegate = request.delegate and attempt.delegate == request.delegate
            if asked_again or same_delegate or not options.delegates:
                await _prepare_prompt(services, board, attempt.task_id)
                return await run_sync(_assignment, board, attempt)
        await _advance(run, board)
        taken = {attempt.task_id for attempt in opened}
        task_id = next((id for id in board.missing if id not in taken), None)
        if board.finished:
            return Assignment(can_finish=True, next_step="Every task is accepted: finish the run.")
        if task_id is None or len(opened) >= options.concurrency:
            return Assignment(next_step=f"Report or fail an open task: {', '.join(sorted(taken))}.")
        await _prepare_prompt(services, board, task_id)
        number = await run_sync(open_attempt, Output(run.path, task_id), run.record.analyst)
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


async def read(services: Services, run: Run, caller: Caller, request: ReadParams) -> InputPage:
    """Anyone may read: a delegate is seldom the same agent as its coordinator."""
    async with _board(services, run, caller) as board:
        _check_open(run, request)
        await _prepare_prompt(services, board, request.task)
        return await run_sync(_hand_over, board, request)


async def report(services: Services, run: Run, caller: Caller, request: ReportParams) -> Receipt:
    run.check_owner(caller, request.epoch)
    if is_task_id(request.task) and run.folder and not _is_open(run, request):
        accepted = await run_sync(Output(run.path, request.task).accepted)
        if accepted and accepted.attempt == request.attempt:  # Its reply was lost.
            if await run_sync(_differs, services, run, request, accepted):
                message = f"That attempt at {request.task} was accepted with another text."
                raise StaleAttempt(message, "To change it, edit the published file and resume.")
            return _receipt(run, request, accepted)
    async with _board(services, run, caller) as board:
        run.check_owner(caller, request.epoch)
        _check_open(run, request)
        accepted = await run_sync(Output(run.path, request.task).accepted)
        await _prepare_prompt(services, board, request.task)
        accepted = accepted or await run_sync(_accept, services, board, request, run.record.analyst)
        run.count_done(board.analysed)
        await _close(services, run, request)
        return _receipt(run, request, accepted)


def _differs(services: Services, run: Run, request: ReportParams, accepted: Accepted) -> bool:
    path, text = Output(run.path, request.task).attempt_path(request.attempt), request.text
    if text is None and path.exists():
        text = read_output(path, services.settings.current.max_output_bytes)
    forms = () if text is None else (text, escaped(as_checked(text)))
    return bool(forms) and accepted.output not in (disk.digest(each.encode()) for each in forms)


def _accept(services: Services, board: Board, request: ReportParams, analyst: str) -> Accepted:
    task, settings = board.task(request.task), services.settings.current
    if request.finding_ids not in (None, task.finding_ids):
        message = f"Those are not the ordered inputs of {request.task}."
        raise InvalidParams(message, "Give the findingIds of `task next`, or none.")
    path = task.output.attempt_path(request.attempt)
    text = read_output(path, settings.max_output_bytes) if request.text is None else request.text
    if len(text.encode()) > settings.max_output_bytes:
        raise settings.exceeded("max_output_bytes", "The output")
    attempt = read_attempt(task.output, request.attempt)
    proven = len(attempt.pages_read) == len(paginate(task.prompt))
    accepted = Accepted(request.attempt, analyst, "proven" if proven else "asserted", task.digests)
    board.accept(task, text, accepted)
    return accepted


async def fail(services: Services, run: Run, caller: Caller, request: FailParams) -> None:
    run.check_owner(caller, request.epoch)
    if is_task_id(request.task) and run.folder and not _is_open(run, request):
        attempt = await run_sync(read_attempt, Output(run.path, request.task), request.attempt)
        if attempt.failure:  # Its reply was lost.
            return
    async with _board(services, run, caller):
        run.check_owner(caller, request.epoch)
        _check_open(run, request)
        await run_sync(
            fail_attempt, Output(run.path, request.task), request.attempt, request.reason
        )
        why = Failure(
            kind="task-failed",
            message=f"{request.task} failed: {request.reason}",
            hint="Mend the cause, then resume the run.",
        )
        await _close(services, run, request, why)


async def finish(services: Services, run: Run, caller: Caller, request: FinishParams) -> None:
    run.check_owner(caller, request.epoch)
    if run.record.state != "completed" and not (run.work and run.record.has_external_analyst):
        async with _board(services, run, caller) as board:
            run.check_owner(caller, request.epoch)
            await _advance(run, board)
            if not board.finished:
                waiting = (
                    f"{plural(len(board.missing), 'task')} ({next(iter(board.missing))} first)"
                )
                hint = remedy(
                    "A file alone is not enough: {} has to accept it.", command("task report")
                )
                raise WrongState(f"Run {run.id} still waits for {waiting}.", hint)
            if not (request.coverage_verified and request.workers_finished):
                raise AssertionNeeded(
                    "Finishing needs your word that every input was read to its end, and "
                    "that no delegate still works.",
                    remedy(
                        "If both hold, pass {} and {}.",
                        option("coverage-verified"),
                        option("workers-finished"),
                    ),
                )
            await run_sync(review.settle, board, [], [], 0)
            note_assertion(run, "coverageVerified", caller)
            note_assertion(run, "workersFinished", caller)
            services.registry.start(run, lambda: pipeline.publish(services, run, board))
    await run.wait_until(lambda: run.work is None)


async def _prepare_prompt(services: Services, board: Board, task_id: str) -> None:
    if board.without_pointers([task_id]):
        ahead = islice((id for id in board.missing if id > task_id), _POINTERS_AHEAD - 1)
        await find_pointers(board, services.history.pool(1), [task_id, *ahead])


async def _advance(run: Run, board: Board) -> None:
    await run_sync(board.advance)
    if board.round and run.record.state == "analyzing":
        await run.save("analysed")


async def _close(
    services: Services, run: Run, closed: AttemptParams, why: Failure | None = None
) -> None:
    """A blocked run is held until its last open attempt is in."""
    others = [attempt for attempt in run.record.open_attempts if attempt.task_id != closed.task]
    blocks = why and run.record.state != "blocked"
    failure = why or run.record.failure
    await run.save("block" if blocks else None, open_attempts=others, failure=failure)
    log.info("attempt.closed", run_id=run.id, task=closed.task, failed=bool(why))
    if run.record.state == "blocked" and not others:
        await services.registry.release(run)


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
        finding_ids=task.finding_ids,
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
    attempt = read_attempt(task.output, request.attempt)
    attempt.pages_read = sorted({*attempt.pages_read, request.page})
    save_attempt(task.output, request.attempt, attempt)
    return InputPage(
        text=pages[request.page - 1],
        page=request.page,
        pages=len(pages),
        delivered=len(attempt.pages_read) == len(pages),
    )
