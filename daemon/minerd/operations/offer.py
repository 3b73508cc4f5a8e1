"""What it would take to have a model read a run's cut.

Every run of the free rules ends with this, so it must be quick: it reads only a sample of the cut,
and does not start the analyst's program to ask for its model. `run.reuse` gives the exact estimate.
"""

from collections import Counter
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.analysts import choice
from minerd.analysts.analyst import Analyst
from minerd.analysts.model.analyst import tokens_needed
from minerd.analysts.table import ANALYSTS
from minerd.base.caller import Caller
from minerd.base.prices import PriceList
from minerd.base.settings import Settings
from minerd.cut.narrow.sample import Sample, sample
from minerd.operations import pipeline
from minerd.operations.services import Services
from minerd.runs.cuts import load_cut
from minerd.runs.record import RunRecord
from minerd.runs.run import Run
from minerd.tasks.prompts import instruction_tokens, snippet_tokens
from minerd_protocol._wording.goals import STANDING_GOAL
from minerd_protocol.errors import WrongState
from minerd_protocol.run import ModelOffer

_MODELS_TRIED = 3


async def offer(services: Services, run: Run, caller: Caller) -> ModelOffer:
    if run.record.cut is None:
        raise WrongState(f"Run {run.id} is {run.record.state}, and has read nothing to reuse.")
    home = await pipeline.cut_home(services, run, caller)
    return await run_sync(_offer, run.record, home, caller, services.settings.current)


def _offer(record: RunRecord, home: Path, caller: Caller, settings: Settings) -> ModelOffer:
    assert record.coverage is not None
    sessions = {each.harness: each.sessions for each in record.coverage.harnesses}
    ready = [each for each in choice.ready(caller, settings, sessions) if each.needs_permission]
    ready.sort(key=lambda each: each.name != settings.analyst)
    programs = [each for each in ANALYSTS if each.harness]
    programs.sort(key=lambda each: -sessions.get(each.harness or "", 0))
    analyst = (ready or programs)[0]

    cut, goal = load_cut(home, record), record.goal or STANDING_GOAL
    sampled, task_tokens = sample(cut), record.options.task_tokens
    sizes = [task.tokens for task in cut.tasks]
    if goal == STANDING_GOAL:
        full, rest = divmod(sampled.prompt_tokens, room := snippet_tokens(task_tokens))
        sizes = [room] * full + [rest]
    read, written = tokens_needed(sizes, sizes, instruction_tokens(goal, task_tokens))
    models = _likely_models(analyst, sampled, settings) if ready else []
    listed = PriceList(settings.prices)
    priced = ((model, prices) for model in models if (prices := listed.ordinary(model)))
    model, prices = next(priced, (None, None))
    return ModelOffer(
        goal=goal,
        detail="prompts" if goal == STANDING_GOAL else None,
        analyst=analyst.name,
        missing=[] if ready else [each.name for each in programs],
        input_tokens=read,
        output_tokens=written,
        cost=prices.of(read, written) if prices else None,
        priced_as=model,
    )


def _likely_models(analyst: type[Analyst], sampled: Sample, settings: Settings) -> list[str]:
    if analyst.harness is None:
        return []  # Nothing tells what a command calls.
    if configured := settings.model_of(analyst.name):
        return [configured]
    used = sampled.models[analyst.harness] or sum(sampled.models.values(), Counter[str]())
    return [model for model, _ in used.most_common(_MODELS_TRIED)]
