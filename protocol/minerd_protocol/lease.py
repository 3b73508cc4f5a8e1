"""Who owns a run."""

from minerd_protocol.base import Model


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
    """Raised by each change of hands."""
    daemon: ProcessIdentity
    agent: Owner | None = None
    released: bool = False
    """The daemon let go of the run, with all its children reaped."""
