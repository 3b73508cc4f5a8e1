"""The `signals` analyst: built-in rules, which run in workers."""

from minerd.analysts.analyst import Analyst, RunAtWork
from minerd.analysts.signals import jobs
from minerd.analysts.signals.beside import last_round
from minerd.base.logs import log


class SignalsAnalyst(Analyst):
    name = jobs.NAME
    description = "built-in rules; nothing leaves the machine"
    rule_based = True

    async def work(self, run: RunAtWork) -> None:
        board, tasks = run.board, run.board.cut.tasks
        missing = [task for task in tasks if task.id in board.missing]
        done = len(tasks) - len(missing)

        async def count(job: jobs.SignalsJob, withdrawn: int) -> None:
            nonlocal done
            if withdrawn:
                log.warning("signals.misquoted", run_id=run.id, citations=withdrawn)
            done += len(job.tasks)
            run.count_done(done)

        run.count_done(done)
        batches = list(jobs.batches(board.run, missing))
        if len(batches) == 1 and not done:
            await run.pool.each(jobs.analyse_whole_run, batches, count)
        elif batches:
            await _fill_in(run, batches)
            await run.pool.each(jobs.analyse, batches, count)
        await run.end_analysis()
        run.report("synthesis", 0, 1)
        if board.finished:
            await run.publish()
        else:
            await run.publish(last_round(board, jobs.SignalsJob(board.run, tasks)))


async def _fill_in(run: RunAtWork, batches: list[jobs.SignalsJob]) -> None:
    """The tasks that are done count too, so that a resumed run finds the same habits."""
    prompts: dict[str, bytes] = {}
    detected: dict[str, bytes] = {}

    async def keep(job: jobs.SignalsJob, result: jobs.Gathered) -> None:
        prompts[job.tasks[0].id] = result.prompts
        detected.update(result.detected)

    await run.pool.each(jobs.gather, jobs.batches(run.board.run, run.board.cut.tasks), keep)
    habits = await run.pool.call(jobs.find_habits, [prompts[id] for id in sorted(prompts)])
    for job in batches:
        job.habits = {task.id: habits[task.id] for task in job.tasks if task.id in habits}
        job.detected = {task.id: detected[task.id] for task in job.tasks}
