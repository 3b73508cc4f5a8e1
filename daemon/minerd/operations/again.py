"""Repeats a run up to now."""

import re

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.table import analyst_named
from minerd.base.caller import Caller
from minerd.catalog.index import OnProgress
from minerd.cut.secrets.redact import placeholders
from minerd.followup.stored import EARLIER
from minerd.operations import intake, pipeline, results
from minerd.operations.services import Services
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd_protocol._names import check_name
from minerd_protocol._remedies import by_host, option, remedy
from minerd_protocol.errors import InvalidParams
from minerd_protocol.followup import AgainParams
from minerd_protocol.run import ConfirmParams, RunInfo, SelectParams

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


async def again(
    services: Services, caller: Caller, request: AgainParams, on_progress: OnProgress
) -> RunInfo:
    await services.ownership.release_orphans()
    async with services.registry.admitting(caller, request.request_key):
        if repeated := await services.recovery.answered(request.request_key, caller):
            return repeated.info()
        run = await _open(services, caller, request)
    if request.ask_confirmation:
        return run.info()
    try:
        wanted = SelectParams(run=run.id)
        selected = await intake.select(services, run, caller, wanted, on_progress)
        approval = ConfirmParams(run=run.id, coverage_id=selected.coverage_id)
        warnings = (await intake.confirm(services, run, caller, approval)).warnings
    except BaseException:
        if run.folder is None:  # The caller never learnt its id, so cannot cancel it.
            with anyio.CancelScope(shield=True):
                await services.registry.release(run, "interrupt")
        raise
    await pipeline.prepare(services, run, caller)
    return run.info().model_copy(update={"warnings": warnings})


async def _open(services: Services, caller: Caller, request: AgainParams) -> Run:
    earlier = await services.recovery.find(request.run, caller)
    await services.registry.check_slot(caller)
    snapshot = await results.snapshot(services, earlier, caller)
    analyst = await services.choose_analyst(
        _same_analyst(services, earlier.record, request), caller
    )
    # So that its analyses are found, wherever it was moved.
    await run_sync(services.registry.workdirs.remember, earlier.path.parent, False)
    run = Run(_record(services, earlier.record, caller, request).with_analyst(analyst))
    run.client, run.analyst, run.inherited = caller, analyst, {EARLIER: snapshot}
    run.workdir = caller.path(request.workdir) if request.workdir else earlier.path.parent
    services.registry.hold(run)
    return run


def _same_analyst(services: Services, earlier: RunRecord, request: AgainParams) -> AgainParams:
    """The permission to delegate is not kept: it was given to one agent."""
    if request.analyst not in (None, earlier.analyst):
        return request
    options, command = earlier.options, request.command
    if "command" in analyst_named(earlier.analyst).takes and command is None:
        # A folder that came from elsewhere must not get to choose a program.
        foreign = earlier.lease.daemon.host != services.registry.identity.host
        if foreign or placeholders(options.command or ""):
            why = "was made on another host" if foreign else "keeps no secret of its command"
            message = f"Run {earlier.run_id} {why}, so that command is not run unnamed."
            raise InvalidParams(
                message,
                remedy(
                    "{} another {}.",
                    by_host(terminal="Name it with --command, or choose", tools="Choose"),
                    option("analyst"),
                ),
            )
        command = options.command
    kept = {
        "analyst": earlier.analyst,
        "model": request.model or options.model,
        "command": command,
        "max_cost": options.max_cost if request.max_cost is None else request.max_cost,
    }
    return request.model_copy(update=kept)


def _record(
    services: Services, earlier: RunRecord, caller: Caller, request: AgainParams
) -> RunRecord:
    assert earlier.coverage is not None
    fresh, frame = intake.new_record(services, caller), earlier.coverage.timeframe
    # `30d` keeps the start that it had then, or there would be no before to compare with.
    since = frame.since
    if frame.start and not _DATE.fullmatch(since or ""):
        since = frame.start.strftime("%Y-%m-%d %H:%M")
    frame = frame.model_copy(update={"since": since, "until": None, "end": None})
    skip = request.skip_unsupported or earlier.selection.skip_unsupported
    selection = {"since": since, "until": None, "skip_unsupported": skip}
    name = fresh.name if _DATE.fullmatch(earlier.name) else earlier.name
    record = fresh.model_copy(
        update={
            "name": check_name(name if request.name is None else request.name),
            "goal": earlier.goal,
            "options": earlier.options,
            "selection": earlier.selection.model_copy(update=selection),
            "coverage": earlier.coverage.model_copy(update={"timeframe": frame}),
            "again_of": earlier.run_id,
            "request_key": request.request_key,
        }
    )
    concurrency = request.concurrency or earlier.options.concurrency
    return pipeline.with_limits(services, record, earlier.options.workers, concurrency)
