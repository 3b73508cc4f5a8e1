"""A run's tasks, done by `pi` or `command`: chosen, priced, approved and dispatched."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.dispatch import Dispatcher
from minerd.analysts.earlier_answers import inherit_analyses, reuse_analyses, reuse_syntheses
from minerd.base.settings import Settings
from minerd.cut.finished import Cut
from minerd.llm.reply import Analyst
from minerd.llm.usage import Spent
from minerd.processes.marked import end_marked
from minerd.runs import cuts
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd.runs.workdirs import stored_in
from minerd.tasks.board import Board
from minerd.tasks.outputs import spent_in
from minerd.tasks.prompts import answer_tokens, instruction_tokens
from minerd_protocol.errors import MinerError
from minerd_protocol.run import Estimate, Usage

# Synthesis reads the answers about once more in all its rounds, and writes half as much.
_SYNTHESIS_INPUT, _SYNTHESIS_OUTPUT = 1.5, 0.5


async def analyse_with(
    analyst: Analyst, run: Run, board: Board, settings: Settings, workdirs: list[Path]
) -> None:
    waiting = 0 if board.round else len(board.missing)
    earlier = await run_sync(lambda: list(cuts.earlier_cuts(run.record, workdirs)))
    if waiting:
        await run_sync(inherit_analyses, board, earlier)
        await run_sync(reuse_analyses, board, analyst.identity, _same_goal(run.record, workdirs))
    run.count_done(board.analysed)
    reused = waiting - (0 if board.round else len(board.missing))
    spent = await run_sync(spent_in, run.path)
    estimate = await run_sync(_estimate, board, analyst, reused)
    await run.save(estimate=estimate, usage=_usage(spent))
    await run.wait_until(lambda: not run.record.awaits_approval)

    def on_change() -> None:
        run.record.usage = _usage(dispatcher.spent)
        if board.round:
            total = len(board.round.tasks)
            run.report("synthesis", total - len(board.missing), total)
        else:
            run.count_done(board.analysed)

    options = run.record.options
    dispatcher = Dispatcher(
        board,
        analyst,
        run.child_marker,
        settings,
        options.concurrency,
        options.max_cost,
        spent,
        on_change,
    )
    try:
        while not board.finished:
            await run_sync(board.advance)
            await run_sync(reuse_syntheses, board, analyst.identity, dict(earlier))
            if board.round and run.record.state == "analyzing":
                await run.save("analysed")
            on_change()
            await dispatcher.run_stage()
        if run.record.state == "analyzing":
            await run.save("analysed")
    finally:
        run.record.usage = _usage(dispatcher.spent)
        # A child's background jobs outlive it, and keep only the marker.
        with anyio.CancelScope(shield=True):
            await run_sync(end_marked, run.record.marker)


def _usage(spent: Spent) -> Usage:
    return Usage.model_validate(spent, from_attributes=True)


def _same_goal(record: RunRecord, workdirs: list[Path]) -> Iterator[tuple[Path, Cut]]:
    for folder, other in stored_in(workdirs):
        if not isinstance(other, RunRecord) or other.usage is None:
            continue  # No model ever worked on it.
        if other.goal == record.goal and other.run_id != record.run_id:
            with suppress(MinerError, OSError):
                yield folder, cuts.load_cut(cuts.cut_home(folder, other, workdirs), other)


def _estimate(board: Board, analyst: Analyst, reused: int) -> Estimate:
    """For what is still to be done. How much the model will write is a guess."""
    tasks = [] if board.round else [task for task in board.cut.tasks if task.id in board.missing]
    answers = 0 if board.finished else sum(answer_tokens(task.tokens) for task in board.cut.tasks)
    read = sum(task.tokens for task in tasks) + len(tasks) * instruction_tokens(board.brief.goal)
    read += int(answers * _SYNTHESIS_INPUT)
    written = sum(answer_tokens(task.tokens) for task in tasks) + int(answers * _SYNTHESIS_OUTPUT)
    return Estimate(
        model=analyst.model,
        tasks=len(tasks),
        reused=reused,
        input_tokens=read,
        output_tokens=written,
        cost=analyst.prices.of(read, written) if analyst.prices else None,
    )
