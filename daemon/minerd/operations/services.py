"""The parts of a running daemon. Each operation is a plain function that takes them first."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst
from minerd.analysts.choice import choose
from minerd.archive.service import Archive
from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.catalog.catalog import Catalog
from minerd.catalog.sources import Sources
from minerd.operations.history import History
from minerd.research.service import Researchers
from minerd.runs.agents import Agents
from minerd.runs.ownership import Ownership
from minerd.runs.recovery import Recovery
from minerd.runs.registry import RunRegistry
from minerd.runs.run import Run
from minerd.runs.workdirs import DEFAULT as DEFAULT_WORKDIR
from minerd.sessions.approvals import Approvals
from minerd.share.service import Shares
from minerd.stats.service import Statistics
from minerd_protocol.daemon import DaemonInfo
from minerd_protocol.errors import InvalidParams
from minerd_protocol.run import AnalystChoice


@dataclass(frozen=True)
class Services:
    info: DaemonInfo
    state_folder: Path
    settings: SettingsFile
    stopping: anyio.Event
    slots: anyio.CapacityLimiter  # One for each worker that the whole daemon may have.
    agents: Agents
    sources: Sources
    catalog: Catalog
    history: History
    statistics: Statistics
    archive: Archive
    registry: RunRegistry
    recovery: Recovery
    ownership: Ownership
    approvals: Approvals
    shares: Shares
    researchers: Researchers
    clients: set[Any] = field(default_factory=set)  # The server keeps its peers here.

    def runs_at_work(self) -> list[str]:
        """Those that a restart would interrupt."""
        return [
            run.id
            for run in self.registry.held.values()
            if run.work or not (run.survives_restart or self.ownership.is_unattended(run))
        ]

    def is_idle(self, besides: object = None) -> bool:
        asked = any(client.in_flight for client in self.clients if client is not besides)
        return not (asked or self.runs_at_work() or self.researchers.at_work)

    async def find(self, reference: str, caller: Caller) -> Run:
        """No answer may rest on an agent that is already dead."""
        await self.ownership.release_orphans()
        return await self.recovery.find(reference, caller)

    async def choose_analyst(self, choice: AnalystChoice, caller: Caller) -> Analyst:
        return await choose(choice, caller, self.settings, self.state_folder)

    async def workdir_at(self, wanted: Path | None, caller: Caller) -> Path:
        """Where a new run goes. History is only read, so that is in no source."""

        def resolve() -> Path:
            workdir = (wanted or self.registry.default_workdir(caller)).resolve()
            # Whoever made a source of their whole home still needs some place for runs.
            if workdir != caller.path(DEFAULT_WORKDIR).resolve():
                for source in self.sources.of(caller):
                    if workdir.is_relative_to(source.path):
                        message = f"{workdir} lies in {source.path}, where minerd only reads."
                        raise InvalidParams(message, "Choose a workdir outside your history.")
            return workdir

        return await run_sync(resolve)

    async def workdirs(self, caller: Caller) -> list[Path]:
        return await run_sync(self.registry.known_workdirs, caller)
