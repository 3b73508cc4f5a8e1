"""The `signals` analyst: built-in rules, which run in workers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst, RunAtWork
from minerd.analysts.signals import jobs
from minerd.analysts.signals.beside import last_round
from minerd.analysts.signals.unchanged import SignalsCache
from minerd.base.concurrency import together
from minerd.base.logs import log
from minerd.cut.finished import CutTask
from minerd.processes.crew import Crew, crew_of

# So few tasks are done sooner than a second worker has started.
_FEW_TASKS = 8


class SignalsAnalyst(Analyst):
    name = jobs.NAME
    description = "built-in rules; nothing leaves the machine"
    rule_based = True

    async def work(self, run: RunAtWork) -> None:
        board, tasks = run.board, run.board.cut.tasks
        is_small = len(tasks) <= _FEW_TASKS
        run.count_done(board.analysed)
        async with crew_of(replace(run.pool, size=1) if is_small else run.pool) as crew:
            if missing := [task for task in tasks if task.id in board.missing]:
                await _analyse(run, crew, missing)
            if not is_small:
                await crew.seats[0].vacate()  # It found the habits, and keeps their memory.
            await run.end_analysis()
            run.report("synthesis", 0, 1)
            steps = [] if board.finished else [last_round(board, jobs.SignalsJob(board.run, tasks))]
            digests = await run.write_results(crew, *steps)
        await run.complete(digests)


async def _analyse(run: RunAtWork, crew: Crew, missing: Sequence[CutTask]) -> None:
    """Habits are found by one worker. Another meanwhile gets ready for what follows."""
    folder, tasks, first = run.board.run, run.board.cut.tasks, crew.seats[0]
    cache = await run_sync(SignalsCache, folder, tasks, await run_sync(run.runs_with_notes))
    detected: dict[str, bytes] = {}
    habits: dict[str, bytes] = {}
    done, copied = len(tasks) - len(missing), 0

    async def keep(_: jobs.SignalsJob, gathered: jobs.Gathered) -> None:
        cache.prompts.update(gathered.prompts)
        detected.update(gathered.detected)

    async def find_habits() -> None:
        # The tasks that are done count too, so that a resumed run finds the same habits.
        habits.update(
            await first.call(jobs.find_habits, {t.id: cache.prompts[t.id] for t in tasks})
        )

    async def count(job: jobs.SignalsJob, analysed: jobs.Analysed) -> None:
        nonlocal done, copied
        if analysed.withdrawn:
            log.warning("signals.misquoted", run_id=run.id, citations=analysed.withdrawn)
        cache.records.update(analysed.records)
        copied += analysed.copied
        done += len(job.tasks)
        run.count_done(done)

    unread = jobs.batches(folder, [task for task in tasks if task.id not in cache.prompts])
    gather = partial(crew.each, jobs.gather, unread, keep)
    if len(crew.seats) > 1:
        await together(partial(first.call, jobs.load_habits, None), gather)
        await together(find_habits, partial(run.prepare_results, crew))
    else:
        await gather()
        await find_habits()
    earlier = await run_sync(cache.earlier_analyses, habits)
    # Those that must be done anew lie together, so that few workers have to load the rules.
    batches = list(jobs.batches(folder, sorted(missing, key=lambda task: task.id in earlier)))
    for job in batches:
        job.habits, job.detected = _of(job, habits), _of(job, detected)
        job.earlier = {task.id: earlier[task.id] for task in job.tasks if task.id in earlier}
    await crew.each(jobs.analyse, batches, count)
    await run_sync(cache.write)
    log.info("signals.done", run_id=run.id, tasks=len(tasks), read=len(detected), copied=copied)


def _of(job: jobs.SignalsJob, by_task: dict[str, bytes]) -> dict[str, bytes]:
    return {task.id: by_task[task.id] for task in job.tasks if task.id in by_task}
