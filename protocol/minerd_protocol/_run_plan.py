"""The choice of an analyst, and the plan that prices it. `run` exports these."""

from typing import Annotated, Literal

from pydantic import Field

from minerd_protocol.base import Analyst, Detail, Model, Params, Text
from minerd_protocol.selection import Coverage


class AnalystChoice(Params):
    analyst: Analyst | None = None
    delegates: bool | None = None
    """The user allows a coordinator to hand tasks to its delegates."""
    model: Annotated[str, Field(pattern=r"^[^-\x00][^\x00]*$")] | None = None
    """For `pi`, `claude` and `codex`, as that program names it. By default its own default."""
    command: Text | None = None
    """For `command`. It is split into words as a shell would, and run without one."""
    max_cost: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """For the same three: no call starts once the run has cost this many US dollars."""
    ask_approval: bool = False
    """For any that calls a model: wait for `run.approve` once the estimate is there."""


class AnalystInfo(Model):
    name: Analyst
    description: str
    """It says where the text goes."""
    calls_model: bool
    """The daemon sends the snippets away for it."""
    options: list[str]
    """Those of `model`, `maxCost`, `command` and `delegates` that apply to it."""


class AnalystOffer(Model):
    available: list[Analyst]
    """Those that the daemon can run by itself for this caller."""
    configured: Analyst | None
    command: str | None
    """From the settings, like `configured`."""
    concurrency: int
    installed: list[AnalystInfo] = []
    """The available ones, the models first."""
    missing: list[AnalystInfo] = []
    """Those whose program is not installed."""
    suggested: Analyst | None = None
    """The one to propose to a user who will see the cost first."""


class Terms(Model):
    """How Claude Code or Codex serves the user. Costs are then at list prices."""

    subscription: bool
    """The login is known to be a subscription, which does not pay them."""
    also_sent: list[str] = []
    """Files that the program adds to every request, unredacted."""


class ModelParams(Params):
    analyst: Literal["pi", "claude", "codex"]


class ModelInfo(Model):
    model: str
    terms: Terms | None


class Options(Model):
    workers: int
    concurrency: int
    delegates: bool = False
    model: str | None = None
    command: str | None = None
    """With any secrets redacted."""
    max_cost: float | None = None
    detail: Detail
    task_tokens: int
    redact: bool = True


class Estimate(Model):
    """What is left for a model to do, made before its first call."""

    model: str
    tasks: int
    reused: int
    """Analyses taken over from earlier runs at no cost."""
    input_tokens: int
    output_tokens: int
    cost: float | None
    """US dollars, where the prices are known."""
    terms: Terms | None = None


class ModelOffer(Model):
    """A `run.reuse` that would have a model read a run's cut, roughly priced."""

    goal: str
    detail: Literal["prompts"] | None
    analyst: Analyst
    missing: list[Analyst]
    """Where no model is installed, the programs to choose from. `analyst` is the first."""
    input_tokens: int
    output_tokens: int
    cost: float | None
    """US dollars, at the list prices of `pricedAs`."""
    priced_as: str | None
    """The model in the settings, or else the one that this history used most."""


class CutSize(Model):
    detail: Detail
    tasks: int
    tokens: int
    estimate: Estimate | None
    """None where the daemon calls no model."""


class Plan(Model):
    """What a confirmation would start."""

    plan_id: str
    goal: str | None
    coverage: Coverage
    analyst: AnalystInfo
    alternatives: list[AnalystInfo]
    options: Options
    path: str
    size: CutSize | None
    """That of a trial cut at `options.detail`. None for an analyst that costs nothing."""
    sizes: list[CutSize]
    """Where the goal leaves the detail open, those to let the user choose from. Otherwise empty."""
    warnings: list[str]
