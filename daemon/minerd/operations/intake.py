"""From a run's opening to its confirmed selection."""

import secrets
from datetime import UTC, datetime
from typing import TypeVar

from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst
from minerd.analysts.table import DEFAULT_ANALYST
from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.timeframe import zone
from minerd.catalog.index import OnProgress
from minerd.catalog.pins import pin
from minerd.catalog.selection import problems
from minerd.followup.relocation import in_todays_projects
from minerd.followup.stored import EARLIER
from minerd.operations.services import Services
from minerd.runs import folder, states
from minerd.runs.folder import Pinned
from minerd.runs.record import RunRecord
from minerd.runs.registry import as_failure
from minerd.runs.run import CoverageOffer, PlanOffer, Run
from minerd.tasks.prompts import check_goal
from minerd_protocol._dicts import as_dict
from minerd_protocol._names import check_name
from minerd_protocol._remedies import option, remedy
from minerd_protocol._wording.formats import no_match, plural
from minerd_protocol._wording.goals import STANDING_GOAL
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
    PlanParams,
    RunInfo,
    Selected,
    SelectParams,
    Suggestions,
)

R = TypeVar("R", bound=PlanParams)


def new_record(services: Services, caller: Caller) -> RunRecord:
    settings, now = services.settings.current, datetime.now(UTC)
    owner = services.agents.owner(caller.agent_id)
    return RunRecord(
        run_id=secrets.token_hex(6),
        name=now.astimezone(zone(caller.time_zone)).strftime("%Y-%m-%d"),
        state="intake",
        analyst=settings.analyst or DEFAULT_ANALYST,
        created_at=now,
        lease=Lease(epoch=1, daemon=services.registry.identity, agent=owner),
        options=Options(
            workers=services.history.pool(None).size,
            concurrency=settings.concurrency,
            detail=settings.detail,
            task_tokens=settings.task_tokens,
        ),
    )


async def open_intake(services: Services, caller: Caller, request_key: str | None) -> Intake:
    services.settings.check()
    default = services.registry.default_workdir(caller)
    workdir, warnings = await run_sync(services.registry.workdirs.suggestion, default)
    async with services.registry.admitting(caller, request_key):
        run = services.registry.held_for_request(request_key, caller)
        if run is None:
            await services.registry.check_slot(caller)
            run = Run(new_record(services, caller))
            run.record.request_key = request_key
            services.registry.hold(run)
        run.client = caller
    record = run.record
    suggestions = Suggestions(
        workdir=str(workdir), name=record.name, workers=record.options.workers
    )
    return Intake(run_id=record.run_id, suggestions=suggestions, warnings=warnings)


async def select(
    services: Services, run: Run, caller: Caller, request: SelectParams, on_progress: OnProgress
) -> Selected:
    _check(services, run, caller, "select")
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
    # The run's mutex is not held, so that a cancellation need not wait for the catalog.
    covered = await services.history.cover(
        caller,
        request,
        on_progress,
        timeframe=shown.timeframe if shown else None,
        fingerprints=True,
    )
    chosen, coverage = covered.chosen, covered.coverage
    unusable = [p.model_dump() for p in problems(chosen.unusable + chosen.unsupported)]
    pins = await run_sync(pin, chosen.sessions, covered.atlas, chosen.cycles, chosen.not_matching)
    pinned = await run_sync(Pinned(pins, unusable).encode)
    if snapshot := run.inherited.get(EARLIER):
        run.inherited[EARLIER] = await run_sync(in_todays_projects, snapshot, covered.atlas)
    limits = {"workers": coverage.workers, "concurrency": coverage.concurrency}
    async with run.mutex:
        _check(services, run, caller, "select")
        options = options.model_copy(update=limits)
        await run.save("select", selection=covered.selection, coverage=coverage, options=options)
        offer = run.offer = CoverageOffer(secrets.token_hex(8), pinned)
    objection = _objection(run.record)
    refusal = as_failure(objection) if objection else None
    return Selected(coverage_id=offer.id, coverage=coverage, refusal=refusal)


async def confirm(services: Services, run: Run, caller: Caller, request: ConfirmParams) -> RunInfo:
    async with run.mutex:
        offer = shown_offer(run, caller, request.coverage_id)
        if run.record.state in ("confirmed", "preparing"):
            return run.info()
        check_confirmable(services, run, caller)
        approved = None
        if request.plan_id:
            plan = _confirmed_plan(offer, request)
            approved = None if request.ask_approval else plan.estimate
            analyst, request = plan.analyst, ConfirmParams(**dict(plan.request))
        elif run.analyst and not request.analyst:
            analyst = run.analyst  # A resumed or repeated run has its analyst already.
        else:
            analyst = await services.choose_analyst(request, caller)
            if analyst.takes_standing_goal and not run.has_settings:
                request = with_standing_goal(services, request)
        record = confirmed_record(run, request, analyst)
        await run_sync(check_goal, record.goal, record.options.task_tokens)
        files = {folder.SELECTION: offer.pinned, **run.inherited}
        typed = request.workdir and caller.path(request.workdir)
        warnings = []
        if run.folder:
            if record.name != run.record.name or (
                typed and await run_sync(typed.resolve) != run.folder.parent
            ):
                message = f"The run has its folder already: {run.folder}."
                raise InvalidParams(message, "Leave out the name and the workdir.")
            await run_sync(folder.write_front, run.folder, record, files)
        else:
            workdir = await services.workdir_at(typed or run.workdir, caller)
            await run_sync(disk.make_folders, workdir)
            # First, so that no crash leaves a run where recovery does not look.
            warnings = await run_sync(services.registry.workdirs.remember, workdir)
            run.folder, run.lock = await run_sync(folder.create, workdir, record, files)
        run.analyst, run.inherited, offer.approved = analyst, {}, approved
        run.adopt(record)
        if request.task_tokens and request.task_tokens > record.options.task_tokens:
            warnings.append(
                f"Tasks are cut to {record.options.task_tokens:,} tokens, to fit the model."
            )
        return run.info().model_copy(update={"warnings": warnings})


def shown_offer(run: Run, caller: Caller, coverage_id: str) -> CoverageOffer:
    run.check_owner(caller)
    if run.offer is None or run.offer.id != coverage_id:
        raise StaleCoverage("The selection is not the one whose coverage was shown.")
    return run.offer


def check_confirmable(services: Services, run: Run, caller: Caller) -> None:
    _check(services, run, caller, "confirm")
    if objection := _objection(run.record):
        raise objection


def with_standing_goal(services: Services, request: R) -> R:
    """The detail stays open if the goal is another, and neither request nor settings name one."""
    settings, goal = services.settings.current, (request.goal or "").strip() or STANDING_GOAL
    detail = request.detail or (settings.detail if "detail" in settings.model_fields_set else None)
    if detail is None and goal == STANDING_GOAL:
        detail = "prompts"
    return request.model_copy(update={"goal": goal, "detail": detail})


def _confirmed_plan(offer: CoverageOffer, request: ConfirmParams) -> PlanOffer:
    if offer.plan is None or offer.plan.id != request.plan_id:
        raise StaleCoverage("That is not the latest plan.", "Show the user a new one.")
    besides = {"run", "coverage_id", "plan_id", "ask_approval"}
    if others := request.model_dump(exclude=besides, exclude_defaults=True):
        message = f"A plan is confirmed as it was shown, so without {', '.join(others)}."
        raise InvalidParams(message, "To change it, make a new one with run.plan.")
    return offer.plan


def _check(services: Services, run: Run, caller: Caller, event: states.Event) -> None:
    run.check_owner(caller)
    states.after(run.record.state, event)
    services.registry.check_held(run)
    run.client = caller


def confirmed_record(run: Run, request: PlanParams, analyst: Analyst) -> RunRecord:
    """What the request leaves out stays as it was."""
    record, options = run.record, run.record.options
    cutting = {
        "detail": request.detail or options.detail,
        "task_tokens": analyst.fit(request.task_tokens or options.task_tokens),
        "redact": options.redact if request.redact is None else request.redact,
    }
    return run.moved(
        "confirm",
        name=check_name(record.name if request.name is None else request.name),
        goal=(request.goal or "").strip() or record.goal,
        options=options.model_copy(update=cutting),
    ).with_analyst(analyst)


def _objection(record: RunRecord) -> MinerError | None:
    coverage = record.coverage
    assert coverage is not None
    if coverage.unsupported.sessions and not record.selection.skip_unsupported:
        return UnsupportedSessions(
            f"The selection has {plural(coverage.unsupported.sessions, 'session')} in a format "
            "that this version of minerd cannot read.",
            remedy("Upgrade minerd, narrow the selection, or pass {}.", option("skip-unsupported")),
        )
    if not coverage.sessions and record.again_of:
        return NoSessions(
            f"The sessions that run {record.again_of} read are gone, and there are no new ones.",
            "That run keeps its findings. If its project was moved or renamed, first run "
            "`miner projects join NEW OLD`; `miner sources` shows where sessions are looked for.",
        )
    if not coverage.sessions:
        return NoSessions(*no_match(as_dict(coverage)))
    return None
