"""A run's tasks, done by a model: priced, approved and dispatched."""

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst, RunAtWork
from minerd.analysts.earlier_answers import inherit_analyses, reuse_analyses, reuse_syntheses
from minerd.analysts.model.dispatch import Dispatcher
from minerd.analysts.pointers import find_pointers
from minerd.llm.reply import LanguageModel
from minerd.processes.marked import end_marked
from minerd.tasks.attempts import usage_in
from minerd.tasks.board import Board
from minerd.tasks.prompts import answer_tokens, instruction_tokens
from minerd_protocol.run import Estimate

# Synthesis reads the answers about once more in all its rounds, and writes half as much.
_SYNTHESIS_INPUT, _SYNTHESIS_OUTPUT = 1.5, 0.5


class ModelAnalyst(Analyst):
    """A subclass only has to create its `llm`."""

    needs_permission = True

    async def work(self, run: RunAtWork) -> None:
        assert self.llm is not None
        await _do_tasks(self.llm, self.name, run)
        await run.publish()


async def _do_tasks(llm: LanguageModel, analyst: str, run: RunAtWork) -> None:
    board = run.board
    waiting = 0 if board.round else len(board.missing)
    earlier = await run_sync(lambda: list(run.earlier_cuts()))
    if waiting:
        await run_sync(inherit_analyses, board, earlier)
        await find_pointers(board, run.pool, board.missing)
        await run_sync(lambda: reuse_analyses(board, llm.identity, run.cuts_with_same_goal()))
    run.count_done(board.analysed)
    reused = waiting - (0 if board.round else len(board.missing))
    usage = await run_sync(usage_in, board.run)
    await run.await_approval(await run_sync(estimate, board, llm, reused), usage)

    dispatcher = Dispatcher(run, llm, analyst, usage)
    try:
        while not board.finished:
            await run_sync(board.advance)
            await run_sync(reuse_syntheses, board, llm.identity, dict(earlier))
            if board.round:
                await run.end_analysis()
            await dispatcher.run_stage()
        await run.end_analysis()
    finally:
        run.note_usage(dispatcher.usage)
        # A child's background jobs outlive it, and keep only the marker.
        with anyio.CancelScope(shield=True):
            await run_sync(end_marked, run.child_marker.marker)


def estimate(board: Board, llm: LanguageModel, reused: int) -> Estimate:
    """For what is still to be done. How much the model will write is a guess."""
    tasks = [] if board.round else [t.tokens for t in board.cut.tasks if t.id in board.missing]
    merged = [] if board.finished else [task.tokens for task in board.cut.tasks]
    instructions = instruction_tokens(board.brief.goal, board.brief.task_tokens)
    read, written = tokens_needed(tasks, merged, instructions)
    return Estimate(
        model=llm.model,
        tasks=len(tasks),
        reused=reused,
        input_tokens=read,
        output_tokens=written,
        cost=llm.prices.of(read, written) if llm.prices else None,
        terms=llm.terms,
    )


def tokens_needed(analysed: list[int], merged: list[int], instructions: int) -> tuple[int, int]:
    """Those read and those written, given the sizes of the tasks to analyse and to merge."""
    answers = sum(map(answer_tokens, merged))
    read = sum(analysed) + instructions * len(analysed) + int(answers * _SYNTHESIS_INPUT)
    return read, sum(map(answer_tokens, analysed)) + int(answers * _SYNTHESIS_OUTPUT)
