"""From a selection's preview to a confirmed run."""

from anyio.to_thread import run_sync

from minerd.analysts.choice import offer
from minerd.api.routes import handles, handles_run
from minerd.base.concurrency import cancel_on_disconnect
from minerd.operations import intake, pipeline
from minerd.operations.plan import plan
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call
from minerd.runs.run import Run
from minerd_protocol import methods
from minerd_protocol.base import NoParams, Progress
from minerd_protocol.errors import WrongState
from minerd_protocol.run import (
    AnalystChoice,
    AnalystOffer,
    ConfirmParams,
    Intake,
    Keyed,
    ModelInfo,
    ModelParams,
    Plan,
    PlanParams,
    RunInfo,
    RunParams,
    Selected,
    SelectParams,
)
from minerd_protocol.selection import Coverage, PreviewParams


@handles(methods.RUN_PREVIEW)
async def preview(services: Services, call: Call, params: PreviewParams) -> Coverage:
    return (await services.history.cover(call.caller, params, call.cataloguing)).coverage


@handles(methods.RUN_ANALYSTS)
async def list_analysts(services: Services, call: Call, params: NoParams) -> AnalystOffer:
    return await run_sync(offer, call.caller, services.settings.current)


@handles(methods.RUN_MODEL)
async def find_model(services: Services, call: Call, params: ModelParams) -> ModelInfo:
    llm = (await services.choose_analyst(AnalystChoice(analyst=params.analyst), call.caller)).llm
    assert llm is not None
    return ModelInfo(model=llm.model, terms=llm.terms)


@handles(methods.RUN_OPEN)
async def open_run(services: Services, call: Call, params: Keyed) -> Intake:
    await services.ownership.release_orphans()
    return await intake.open_intake(services, call.caller, params.request_key)


@handles_run(methods.RUN_SELECT)
async def select(services: Services, run: Run, call: Call, params: SelectParams) -> Selected:
    return await intake.select(services, run, call.caller, params, call.cataloguing)


@handles_run(methods.RUN_PLAN)
async def make_plan(services: Services, run: Run, call: Call, params: PlanParams) -> Plan:
    def report(phase: str, done: int, total: int) -> None:
        call.notify(Progress(run_id=run.id, phase=phase, done=done, total=total))

    async with cancel_on_disconnect(call.peer.gone):
        return await plan(services, run, call.caller, params, report)
    raise WrongState("The client hung up before its plan was made.")


@handles_run(methods.RUN_CONFIRM)
async def confirm(services: Services, run: Run, call: Call, params: ConfirmParams) -> RunInfo:
    return await intake.confirm(services, run, call.caller, params)


@handles_run(methods.RUN_PREPARE)
async def prepare(services: Services, run: Run, call: Call, params: RunParams) -> RunInfo:
    await pipeline.prepare(services, run, call.caller)
    return run.info()
