"""Resumes a run with its id, its goal and its valid results."""

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst
from minerd.analysts.table import DEFAULT_ANALYST, analyst_named
from minerd.base.caller import Caller
from minerd.operations import pipeline, review
from minerd.operations.services import Services
from minerd.runs.ownership import delegates_may_work, note_assertion, workers_unfinished
from minerd.runs.recovery import recount
from minerd.runs.run import Run
from minerd_protocol._remedies import command, option, remedy
from minerd_protocol.errors import InvalidParams, RunActive
from minerd_protocol.manage import ResumeParams


async def resume(services: Services, found: Run, caller: Caller, request: ResumeParams) -> Run:
    """Without a finished cut the run goes back to `intake`, to be selected and confirmed."""
    if found.record.state == "completed" or found.record.answered(request.request_key):
        return found
    request = await _with_default_analyst(services, found, request)
    analyst = await services.choose_analyst(request, caller)
    async with (
        services.registry.admitting(caller, request.request_key),
        services.ownership.claimed(found, caller, request) as run,
    ):
        if run.record.state == "completed" or run.record.answered(request.request_key):
            return run
        _check_idle(services, run, caller)
        await services.registry.check_slot(caller, but=run.id)
        if delegates_may_work(run) and not request.workers_finished:
            raise workers_unfinished(run)
        record = pipeline.with_limits(
            services, run.record.with_analyst(analyst), request.workers, request.concurrency
        )
        if record.cut:
            await _settle_tasks(services, run, caller, request, analyst)
        elif request.accept or request.set_aside:
            raise InvalidParams(
                "The run has no tasks yet.",
                remedy("Leave out {} and {}.", option("accept"), option("set-aside")),
            )
        if delegates_may_work(run):
            note_assertion(run, "workersFinished", caller)
        await run_sync(services.registry.workdirs.remember, run.path.parent, False)
        await run.save(
            "resume" if record.cut else "reopen",
            lease=services.ownership.next_lease(run, services.agents.owner(caller.agent_id)),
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
        run.client, run.analyst = caller, analyst
        services.registry.hold(run)
        if record.cut:
            pipeline.start_analysis(services, run, caller)
        return run


async def _settle_tasks(
    services: Services, run: Run, caller: Caller, request: ResumeParams, analyst: Analyst
) -> None:
    """Takes the user's word on files under review, and drops plans that do not fit the analyst."""
    board = await pipeline.board(services, run, caller, reload=True)
    await run_sync(analyst.check_fits, board.cut, run.record.goal, board.brief.task_tokens)
    limit = services.settings.current.max_output_bytes
    await run_sync(review.settle, board, request.accept, request.set_aside, limit)
    round_is_untouched = board.round and len(board.missing) == len(board.round.tasks)
    # Rules merge in a single round, so their plan and a model's do not mix.
    if analyst.rule_based != analyst_named(run.record.analyst).rule_based and not board.finished:
        await run_sync(review.withdraw_rounds, run.path, 0)
    elif analyst.llm and round_is_untouched and not request.accept:
        await run_sync(review.withdraw_idle_round, board)  # It is planned anew, to fit this model.
    await run_sync(recount, run.path, run.record)
    run.board = None


async def _with_default_analyst(
    services: Services, run: Run, request: ResumeParams
) -> ResumeParams:
    """`signals` must not take over unasked: it would complete the run with the goal
    unanswered, and could not merge what others have found."""
    before = run.record.analyst
    if request.analyst or services.settings.current.analyst not in (None, DEFAULT_ANALYST):
        return request
    if analyst_named(before).needs_permission:
        message = f"Run {run.id} was the {before} analyst's, which needs your permission again."
        raise InvalidParams(message, remedy("Pass {}, or name another.", option("analyst", before)))
    begun = run.folder and await anyio.Path(run.folder, "analyze").exists()
    return request.model_copy(update={"analyst": before}) if begun else request


def _check_idle(services: Services, run: Run, caller: Caller) -> None:
    """A held run that only waits for its coordinator may be resumed by that coordinator."""
    if run.folder is None:
        raise InvalidParams(
            "The run was never confirmed.", remedy("Start again with {}.", command("mine"))
        )
    if services.registry.is_held(run):
        if run.work or not run.survives_restart:
            raise RunActive(f"Run {run.id} is {run.record.state}, so there is nothing to resume.")
        if run.record.state != "cancelling":
            run.check_owner(caller)
