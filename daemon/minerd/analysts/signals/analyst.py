"""The `signals` analyst: built-in rules, which run in workers."""

from minerd.analysts.analyst import Analyst, RunAtWork
from minerd.analysts.signals import jobs
from minerd.analysts.signals.beside import last_round
from minerd.base.logs import log
from minerd.findings.finding import Draft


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
            habits = await _find_habits(run)
            for job in batches:
                job.habits = {task.id: habits[task.id] for task in job.tasks if task.id in habits}
            await run.pool.each(jobs.analyse, batches, count)
        await run.end_analysis()
        run.report("synthesis", 0, 1)
        if board.finished:
            await run.publish()
        else:
            await run.publish(last_round(board, jobs.SignalsJob(board.run, tasks)))


async def _find_habits(run: RunAtWork) -> dict[str, list[Draft]]:
    """The tasks that are done count too, so that a resumed run finds the same."""
    gathered: dict[str, bytes] = {}

    async def keep(job: jobs.SignalsJob, prompts: bytes) -> None:
        gathered[job.tasks[0].id] = prompts

    await run.pool.each(jobs.gather, jobs.batches(run.board.run, run.board.cut.tasks), keep)
    return await run.pool.call(jobs.find_habits, [gathered[id] for id in sorted(gathered)])
