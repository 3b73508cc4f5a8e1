"""Resumes a run with its id, its goal and its valid results."""

from dataclasses import dataclass

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.choice import Analysts
from minerd.base.caller import Caller
from minerd.operations.pipeline import Pipeline
from minerd.runs.agents import Agents
from minerd.runs.ownership import Ownership, delegates_may_work, note_assertion, workers_unfinished
from minerd.runs.recovery import recount
from minerd.runs.registry import RunRegistry
from minerd.runs.run import Run
from minerd.tasks import review
from minerd_protocol.errors import InvalidParams, RunActive
from minerd_protocol.manage import ResumeParams


@dataclass
class Resumer:
    registry: RunRegistry
    ownership: Ownership
    agents: Agents
    analysts: Analysts
    pipeline: Pipeline

    async def resume(self, found: Run, caller: Caller, request: ResumeParams) -> Run:
        """Without a finished cut the run goes back to `intake`, to be selected and confirmed."""
        if found.record.state == "completed" or found.record.answered(request.request_key):
            return found
        request = await self._with_default_analyst(found, request)
        chosen = await self.analysts.choose(request, caller)
        async with self.registry.admission, self.ownership.claimed(found, caller, request) as run:
            if run.record.state == "completed" or run.record.answered(request.request_key):
                return run
            self._check_idle(run, caller)
            await self.registry.check_slot(caller, but=run.id)
            if delegates_may_work(run) and not request.workers_finished:
                raise workers_unfinished(run)
            record = self.pipeline.with_limits(
                chosen.apply(run.record), request.workers, request.concurrency
            )
            if record.cut:
                board = await self.pipeline.board(run, caller, reload=True)
                chosen.check_fits(board.cut, record.goal)
                limit = self.registry.settings.current.max_output_bytes
                await run_sync(review.settle, board, request.accept, request.set_aside, limit)
                # `signals` merges in a single round, so its plan and a model's do not mix.
                if "signals" in {record.analyst} ^ {run.record.analyst} and not board.finished:
                    await run_sync(review.withdraw_rounds, run.path, 0)
                elif (
                    chosen.model
                    and board.round
                    and len(board.missing) == len(board.round.tasks)
                    and not request.accept
                ):
                    # Nothing of it is done, so it can be planned anew to fit this model.
                    await run_sync(review.withdraw_idle_round, board)
                await run_sync(recount, run.path, run.record)
                run.board = None
            elif request.accept or request.set_aside:
                raise InvalidParams(
                    "The run has no tasks yet.", "Leave out --accept and --set-aside."
                )
            if delegates_may_work(run):
                note_assertion(run, "workersFinished", caller)
            await run_sync(self.registry.workdirs.remember, run.path.parent, False)
            await run.save(
                "resume" if record.cut else "reopen",
                lease=self.ownership.next_lease(run, self.agents.owner(caller.agent_id)),
                analyst=record.analyst,
                options=record.options,
                awaits_approval=record.awaits_approval,
                estimate=None,
                selection=record.selection.model_copy(update={"skip_unsupported": True})
                if request.skip_unsupported and not record.cut
                else record.selection,
                request_key=request.request_key,
                open_attempts=[],
                failure=None,
            )
            run.opener, run.chosen = caller.process, chosen
            self.registry.hold(run)
            if record.cut:
                self.pipeline.analyse(run, caller)
            return run

    async def _with_default_analyst(self, run: Run, request: ResumeParams) -> ResumeParams:
        """`signals` must not take over unasked: it would complete the run with the goal
        unanswered, and could not merge what others have found."""
        before = run.record.analyst
        if request.analyst or self.registry.settings.current.analyst not in (None, "signals"):
            return request
        if before in ("pi", "command"):
            message = f"Run {run.id} was the {before} analyst's, which needs your permission again."
            raise InvalidParams(message, f"Pass --analyst {before}, or name another.")
        begun = run.folder and await anyio.Path(run.folder, "analyze").exists()
        return request.model_copy(update={"analyst": before}) if begun else request

    def _check_idle(self, run: Run, caller: Caller) -> None:
        """A held run that only waits for its coordinator may be resumed by that coordinator."""
        if run.folder is None:
            raise InvalidParams("The run was never confirmed.", "Start again with `miner mine`.")
        if self.registry.is_held(run):
            if run.work or not run.survives_restart:
                raise RunActive(
                    f"Run {run.id} is {run.record.state}, so there is nothing to resume."
                )
            if run.record.state != "cancelling":
                run.check_owner(caller)
