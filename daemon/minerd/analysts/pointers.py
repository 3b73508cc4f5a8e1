"""Has workers find the entries that the rules flag, which a model's prompt points to."""

from collections.abc import Iterable

from minerd.analysts.signals import jobs
from minerd.findings.finding import Pointers
from minerd.processes.pool import Pool
from minerd.tasks.board import Board


async def find_pointers(board: Board, pool: Pool, task_ids: Iterable[str]) -> None:
    async def keep(_: jobs.SignalsJob, found: dict[str, Pointers]) -> None:
        board.pointers.update(found)

    await pool.each(jobs.point_out, jobs.batches(board.run, board.without_pointers(task_ids)), keep)
