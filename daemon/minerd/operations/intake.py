"""From a run's opening to its confirmed selection."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

from anyio.to_thread import run_sync

from minerd.analysts.choice import Analysts, Chosen
from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.timeframe import zone
from minerd.catalog.index import OnProgress
from minerd.catalog.pins import pin
from minerd.catalog.selection import problems
from minerd.operations.history import History
from minerd.runs import folder, states
from minerd.runs.folder import Pinned
from minerd.runs.record import RunRecord
from minerd.runs.registry import RunRegistry, failure
from minerd.runs.run import Run
from minerd.tasks.prompts import check_goal
from minerd_protocol._dicts import as_dict
from minerd_protocol._names import check_name
from minerd_protocol._wording.formats import no_match, plural
from minerd_protocol.errors import (
    InvalidParams,
    MinerError,
    NoSessions,
    StaleCoverage,
    UnsupportedSessions,
)
from minerd_protocol.lease import Lease
from minerd_protocol.run import (
    ConfirmParams,
    Intake,
    Options,
    RunInfo,
    Selected,
    SelectParams,
    Suggestions,
)
from minerd_protocol.selection import Coverage


@dataclass
class _Offer:
    """The coverage that was last shown, and the files as they were then."""

    id: str
    pinned: bytes


class Intakes:
    def __init__(self, registry: RunRegistry, history: History, analysts: Analysts) -> None:
        self._analysts = analysts
        self._registry = registry
        self._history = history
        self._offers: WeakKeyDictionary[Run, _Offer] = WeakKeyDictionary()

    def new_record(self, caller: Caller) -> RunRecord:
        settings, now = self._registry.settings.current, datetime.now(UTC)
        owner = self._history.agents.owner(caller.agent_id)
        return RunRecord(
            run_id=secrets.token_hex(6),
            name=now.astimezone(zone(caller.time_zone)).strftime("%Y-%m-%d"),
            state="intake",
            analyst=settings.analyst or "signals",
            created_at=now,
            lease=Lease(epoch=1, daemon=self._registry.identity, agent=owner),
            options=Options(
                workers=self._history.pool(None).size,
                concurrency=settings.concurrency,
                detail=settings.detail,
                task_tokens=settings.task_tokens,
            ),
        )

    async def open(self, caller: Caller, request_key: str | None) -> Intake:
        self._registry.settings.check()
        default = self._registry.default_workdir(caller)
        workdir, warnings = await run_sync(self._registry.workdirs.suggestion, default)
        async with self._registry.admission:
            held = self._registry.held.values()
            run = next((run for run in held if run.record.answered(request_key)), None)
            if run is None:
                await self._registry.check_slot(caller)
                run = Run(self.new_record(caller))
                run.record.request_key, run.opener = request_key, caller.process
                self._registry.hold(run)
        record = run.record
        suggestions = Suggestions(
            workdir=str(workdir), name=record.name, workers=record.options.workers
        )
        return Intake(run_id=record.run_id, suggestions=suggestions, warnings=warnings)

    async def select(
        self, run: Run, caller: Caller, request: SelectParams, on_progress: OnProgress
    ) -> Selected:
        self._check(run, caller, "select")
        earlier, options = run.record.selection, run.record.options
        shown = None if "selection" in request.model_fields_set else run.record.coverage
        wanted = earlier if shown else request.selection
        selection = wanted.model_copy(
            update={
                name: list(dict.fromkeys(getattr(earlier, name) + getattr(wanted, name)))
                for name in ("exclude_projects", "exclude_sessions")
            }
        )
        request = request.model_copy(
            update={
                "selection": selection,
                "workers": request.workers or options.workers,
                "concurrency": request.concurrency or options.concurrency,
            }
        )
        # Outside the run's turn, so that a cancellation need not wait for the catalog.
        covered = await self._history.cover(
            caller,
            request,
            on_progress,
            timeframe=shown.timeframe if shown else None,
            fingerprints=True,
        )
        chosen, coverage = covered.chosen, covered.coverage
        unusable = [p.model_dump() for p in problems(chosen.unusable + chosen.unsupported)]
        pinned = await run_sync(lambda: Pinned(pin(chosen.sessions), unusable).encode())
        limits = {"workers": coverage.workers, "concurrency": coverage.concurrency}
        async with run.mutex:
            self._check(run, caller, "select")
            options = options.model_copy(update=limits)
            await run.save(
                "select", selection=covered.selection, coverage=coverage, options=options
            )
            offer = self._offers[run] = _Offer(secrets.token_hex(8), pinned)
        objection = _objection(coverage, selection.skip_unsupported)
        refusal = failure(objection) if objection else None
        return Selected(coverage_id=offer.id, coverage=coverage, refusal=refusal)

    async def confirm(self, run: Run, caller: Caller, request: ConfirmParams) -> RunInfo:
        async with run.mutex:
            run.check_owner(caller)
            offer, coverage = self._offers.get(run), run.record.coverage
            if offer is None or coverage is None or offer.id != request.coverage_id:
                raise StaleCoverage("The selection is not the one whose coverage was shown.")
            if run.record.state in ("confirmed", "preparing"):
                return run.info()
            self._check(run, caller, "confirm")
            if objection := _objection(coverage, run.record.selection.skip_unsupported):
                raise objection
            # A resumed or repeated run has its analyst already.
            chosen = run.chosen
            if chosen is None or request.analyst:
                chosen = await self._analysts.choose(request, caller)
            record = _confirmed(run, request, chosen)
            await run_sync(check_goal, record.goal, record.options.task_tokens)
            files = {folder.SELECTION: offer.pinned, **run.inherited}
            typed = request.workdir and caller.path(request.workdir)
            warnings = []
            if run.folder:
                if record.name != run.record.name or (
                    typed and typed.resolve() != run.folder.parent
                ):
                    message = f"The run has its folder already: {run.folder}."
                    raise InvalidParams(message, "Leave out the name and the workdir.")
                await run_sync(folder.write_front, run.folder, record, files)
            else:
                wanted = typed or run.workdir or self._registry.default_workdir(caller)
                workdir = await run_sync(wanted.resolve)
                await run_sync(disk.make_folders, workdir)
                # First, so that no crash leaves a run where recovery does not look.
                warnings = await run_sync(self._registry.workdirs.remember, workdir)
                run.folder, run.lock = await run_sync(folder.create, workdir, record, files)
            run.chosen, run.inherited = chosen, {}
            run.adopt(record)
            if request.task_tokens and request.task_tokens > record.options.task_tokens:
                warnings.append(
                    f"Tasks are cut to {record.options.task_tokens:,} tokens, to fit the model."
                )
            return run.info().model_copy(update={"warnings": warnings})

    def _check(self, run: Run, caller: Caller, event: states.Event) -> None:
        run.check_owner(caller)
        states.after(run.record.state, event)
        self._registry.check_held(run)


def _confirmed(run: Run, request: ConfirmParams, chosen: Chosen) -> RunRecord:
    """What the request leaves out stays as it was."""
    record, options = run.record, run.record.options
    cutting = {
        "detail": request.detail or options.detail,
        "task_tokens": chosen.fit(request.task_tokens or options.task_tokens),
        "redact": options.redact if request.redact is None else request.redact,
    }
    return chosen.apply(
        run.moved(
            "confirm",
            name=check_name(record.name if request.name is None else request.name),
            goal=(request.goal or "").strip() or record.goal,
            options=options.model_copy(update=cutting),
        )
    )


def _objection(coverage: Coverage, skip_unsupported: bool) -> MinerError | None:
    if coverage.unsupported.sessions and not skip_unsupported:
        return UnsupportedSessions(
            f"The selection has {plural(coverage.unsupported.sessions, 'session')} in a format "
            "that this version of minerd cannot read.",
            "Upgrade minerd, narrow the selection, or pass --skip-unsupported.",
        )
    if not coverage.sessions:
        return NoSessions(*no_match(as_dict(coverage)))
    return None
