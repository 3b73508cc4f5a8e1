"""Repeats a run up to now."""

import re
from dataclasses import dataclass

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.choice import Analysts
from minerd.base.caller import Caller
from minerd.catalog.index import OnProgress
from minerd.cut.redact import placeholders
from minerd.followup.lineage import EARLIER
from minerd.operations.followup import FollowUps
from minerd.operations.history import History
from minerd.operations.intake import Intakes
from minerd.operations.pipeline import Pipeline
from minerd.runs.record import RunRecord
from minerd.runs.recovery import Recovery
from minerd.runs.registry import RunRegistry
from minerd.runs.run import Run
from minerd_protocol._names import check_name
from minerd_protocol.errors import InvalidParams
from minerd_protocol.followup import AgainParams
from minerd_protocol.run import ConfirmParams, RunInfo, SelectParams

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass
class Repeater:
    registry: RunRegistry
    recovery: Recovery
    history: History
    analysts: Analysts
    intakes: Intakes
    pipeline: Pipeline

    async def again(self, caller: Caller, request: AgainParams, on_progress: OnProgress) -> RunInfo:
        async with self.registry.admission:
            if repeated := await self.recovery.answered(request.request_key, caller):
                return repeated.info()
            run = await self._open(caller, request)
        if request.ask_confirmation:
            return run.info()
        try:
            wanted = SelectParams(run=run.id)
            selected = await self.intakes.select(run, caller, wanted, on_progress)
            approval = ConfirmParams(run=run.id, coverage_id=selected.coverage_id)
            warnings = (await self.intakes.confirm(run, caller, approval)).warnings
        except BaseException:
            if run.folder is None:  # The caller never learnt its id, so cannot cancel it.
                with anyio.CancelScope(shield=True):
                    await self.registry.release(run, "interrupt")
            raise
        await self.pipeline.prepare(run, caller)
        return run.info().model_copy(update={"warnings": warnings})

    async def _open(self, caller: Caller, request: AgainParams) -> Run:
        earlier = await self.recovery.find(request.run, caller)
        await self.registry.check_slot(caller)
        heritage = await FollowUps(self.registry, self.history, earlier, caller).heritage()
        chosen = await self.analysts.choose(self._same_analyst(earlier.record, request), caller)
        # So that its analyses are found, wherever it was moved.
        await run_sync(self.registry.workdirs.remember, earlier.path.parent, False)
        run = Run(chosen.apply(self._record(earlier.record, caller, request)))
        run.opener, run.chosen, run.inherited = caller.process, chosen, {EARLIER: heritage}
        run.workdir = caller.path(request.workdir) if request.workdir else earlier.path.parent
        self.registry.hold(run)
        return run

    def _same_analyst(self, earlier: RunRecord, request: AgainParams) -> AgainParams:
        """The permission to delegate is not kept: it was given to one agent."""
        if request.analyst not in (None, earlier.analyst):
            return request
        options, command = earlier.options, request.command
        if earlier.analyst == "command" and command is None:
            # A folder that came from elsewhere must not get to choose a program.
            foreign = earlier.lease.daemon.host != self.registry.identity.host
            if foreign or placeholders(options.command or ""):
                why = "was made on another host" if foreign else "keeps no secret of its command"
                message = f"Run {earlier.run_id} {why}, so that command is not run unnamed."
                raise InvalidParams(message, "Name it with --command, or choose another --analyst.")
            command = options.command
        kept = {
            "analyst": earlier.analyst,
            "model": request.model or options.model,
            "command": command,
            "max_cost": options.max_cost if request.max_cost is None else request.max_cost,
        }
        return request.model_copy(update=kept)

    def _record(self, earlier: RunRecord, caller: Caller, request: AgainParams) -> RunRecord:
        assert earlier.coverage is not None
        fresh, frame = self.intakes.new_record(caller), earlier.coverage.timeframe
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
        return self.pipeline.with_limits(record, earlier.options.workers, concurrency)
