"""The `signals` analyst: built-in rules, which run in workers."""

from functools import partial

from minerd.analysts.analyst import Analyst, RunAtWork
from minerd.analysts.signals import jobs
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
        await run.pool.each(jobs.analyse, jobs.batches(board.run, missing), count)
        await run.end_analysis()
        run.report("synthesis", 0, 1)
        if board.finished:
            await run.publish()
        else:
            await run.publish(partial(jobs.synthesise, jobs.SignalsJob(board.run, tasks)))
