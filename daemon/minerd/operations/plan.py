"""Fills in a new run's defaults and prices it, so that the user has one thing to confirm."""

import math
from dataclasses import replace

from anyio.to_thread import run_sync

from minerd.analysts import choice
from minerd.analysts.analyst import Analyst
from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.concurrency import unless
from minerd.operations import intake, trial_cut
from minerd.operations.preparation import Report
from minerd.operations.services import Services
from minerd.runs.record import RunRecord
from minerd.runs.run import CoverageOffer, PlanOffer, Run
from minerd.tasks.prompts import check_goal
from minerd_protocol.base import Detail
from minerd_protocol.errors import WrongState
from minerd_protocol.run import CutSize, Estimate, Plan, PlanParams

_DETAILS_OFFERED: tuple[Detail, ...] = ("prompts", "standard")
# How much a model thinks and how often it is asked again are not known beforehand.
_LIMIT_OVER_ESTIMATE = 3


async def plan(
    services: Services, run: Run, caller: Caller, request: PlanParams, report: Report
) -> Plan:
    """The run's mutex is not held, so that a cancellation need not wait for the trial cut."""
    offer = _offer(services, run, caller, request)
    coverage, settings = run.record.coverage, services.settings.current
    assert coverage is not None
    sessions = {each.harness: each.sessions for each in coverage.harnesses}
    ready = await run_sync(choice.ready, caller, settings, sessions)
    analyst, unusable = await choice.propose(
        request, ready, caller, services.settings, services.state_folder
    )
    request, details = _with_defaults(services, request, analyst)
    _offer(services, run, caller, request)
    record = intake.confirmed_record(run, request, analyst)
    await run_sync(check_goal, record.goal, record.options.task_tokens)

    sizes: list[CutSize] = []
    async with unless(lambda: run.wait_until(lambda: run.record.state != "intake")):
        for detail in details:
            sizes.append(await _size(services, offer, record, detail, analyst, caller, report))
    _offer(services, run, caller, request)

    size = next((each for each in sizes if each.detail == record.options.detail), None)
    estimate = size.estimate if size else None
    analyst = _within_bounds(analyst, estimate)
    typed = request.workdir and caller.path(request.workdir)
    workdir = await services.workdir_at(typed or None, caller)
    made = Plan(
        plan_id="",
        goal=record.goal,
        coverage=coverage,
        analyst=choice.describe(type(analyst)),
        alternatives=[choice.describe(a) for a in ready if a.name not in (analyst.name, *unusable)],
        options=record.with_analyst(analyst).options,
        path=str(workdir / f"{record.name}_{run.id}"),
        size=size,
        sizes=sizes if len(sizes) > 1 else [],
        warnings=[f"{name} is installed, but cannot work. {why}" for name, why in unusable.items()],
    )
    # The id is that of what is shown, so an answer approves nothing else.
    made.plan_id = disk.digest(f"{offer.id}{made.model_dump_json()}".encode())[:16]
    request = request.model_copy(update={"workdir": str(workdir)})
    offer.plan = PlanOffer(made.plan_id, request, analyst, estimate)
    return made


def _offer(services: Services, run: Run, caller: Caller, request: PlanParams) -> CoverageOffer:
    """Raises unless that coverage can still be confirmed, which any wait may change."""
    offer = intake.shown_offer(run, caller, request.coverage_id)
    intake.check_confirmable(services, run, caller)
    if run.has_settings:
        raise WrongState(f"Run {run.id} has its settings already.", "Confirm it with no plan.")
    return offer


def _with_defaults(
    services: Services, request: PlanParams, analyst: Analyst
) -> tuple[PlanParams, tuple[Detail, ...]]:
    """Also returns the details to measure. With several, the user should choose."""
    if analyst.rule_based:
        return request, ()
    request = intake.with_standing_goal(services, request)
    return request, (request.detail,) if request.detail else _DETAILS_OFFERED


async def _size(
    services: Services,
    offer: CoverageOffer,
    record: RunRecord,
    detail: Detail,
    analyst: Analyst,
    caller: Caller,
    report: Report,
) -> CutSize:
    """A tool plans again after each of its dialogs, and a user who chooses a detail does too."""
    options = record.options.model_copy(update={"detail": detail})
    model = analyst.llm.identity if analyst.llm else None
    key = analyst.name, model, record.goal, options.task_tokens, options.redact
    if (key, detail) not in offer.sizes:
        record = record.model_copy(update={"options": options})
        sizes = await trial_cut.measure(services, record, offer.pinned, analyst, caller, report)
        offer.sizes |= {(key, each.detail): each for each in sizes}
    return offer.sizes[key, detail]


def _within_bounds(analyst: Analyst, estimate: Estimate | None) -> Analyst:
    """It waits if the run's estimate outgrows the plan's, and stops if its bill does."""
    limit = analyst.choice.max_cost
    if limit is None and estimate and estimate.cost and "max_cost" in analyst.takes:
        limit = float(math.ceil(estimate.cost * _LIMIT_OVER_ESTIMATE))
    bounds = {"ask_approval": True, "max_cost": limit}
    return replace(analyst, choice=analyst.choice.model_copy(update=bounds))
