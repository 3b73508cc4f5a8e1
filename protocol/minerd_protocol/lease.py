"""Who owns a run, and what is known of whoever had it before."""

from datetime import datetime
from typing import Literal

from minerd_protocol.base import Model

AssertionName = Literal["previousRuntimeStopped", "workersFinished", "coverageVerified"]


class ProcessIdentity(Model):
    host: str
    boot_id: str
    pid: int
    start_ticks: int


class Owner(Model):
    id: str
    process: ProcessIdentity | None = None


class Lease(Model):
    epoch: int
    """Raised by each change of hands, a change of daemon included."""
    owner_epoch: int = 1
    """The epoch at which the present owner took the run. An earlier one no longer writes."""
    daemon: ProcessIdentity
    agent: Owner | None = None
    released: bool = False
    """The daemon let go of the run, with all its children reaped."""


class PreviousRuntime(Model):
    verdict: Literal["stopped", "alive", "unknown"]
    reasons: list[str]


class Assertion(Model):
    """What a caller vouched for where minerd could not prove it."""

    name: AssertionName
    epoch: int
    agent_id: str | None
    at: datetime


class OpenAttempt(Model):
    """A task that a coordinator took and has not yet reported or failed."""

    task_id: str
    attempt: int
    delegate: str | None = None
    request_key: str | None = None
