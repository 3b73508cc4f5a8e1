"""Adds the failures that the signals find, at no cost, to a run whose analyst saw only prompts."""

from dataclasses import replace
from functools import partial

from anyio.to_thread import run_sync

from minerd.analysts.signals import jobs
from minerd.base.git import git_environment
from minerd.cut.finished import CutTask
from minerd.harnesses.places import folder_settings
from minerd.processes.crew import Crew
from minerd.processes.pool import Pool
from minerd.tasks.board import Board
from minerd.tasks.rounds import FAILURES_TASK, LastStep
from minerd_protocol._wording.goals import STANDING_GOAL


async def find_failures(board: Board, pool: Pool | Crew) -> list[LastStep]:
    """Returns what is left for the worker that publishes. Another goal did not ask for them."""
    wide = board.cut.wide_tasks
    if not wide or board.brief.goal not in (None, STANDING_GOAL):
        return []

    def missing() -> list[CutTask]:
        ids = board.unaccepted([task.id for task in wide])
        return [task for task in wide if task.id in ids]

    async def ignore(_job: jobs.SignalsJob, _analysed: jobs.Analysed) -> None: ...

    batches = jobs.batches(board.run, await run_sync(missing), failures_only=True)
    await pool.each(jobs.analyse, batches, ignore)
    if not await run_sync(board.unaccepted, [FAILURES_TASK]):
        return []
    return [last_round(board, jobs.SignalsJob(board.run, wide, failures_only=True))]


def last_round(board: Board, job: jobs.SignalsJob) -> LastStep:
    """The worker gets no more of the caller's environment than it needs to read the rules."""
    environment = board.brief.environment
    needed = git_environment(environment) | folder_settings(environment)
    return partial(jobs.synthesise, replace(job, environment=needed))
