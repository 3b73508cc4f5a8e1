"""The parts of a running daemon. Each operation is a plain function that takes them first."""

from dataclasses import dataclass
from pathlib import Path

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
from minerd.sessions.approvals import Approvals
from minerd.share.service import Shares
from minerd.stats.service import Statistics
from minerd_protocol.daemon import DaemonInfo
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

    async def find(self, reference: str, caller: Caller) -> Run:
        """No answer may rest on an agent that is already dead."""
        await self.ownership.release_orphans()
        return await self.recovery.find(reference, caller)

    async def choose_analyst(self, choice: AnalystChoice, caller: Caller) -> Analyst:
        return await choose(choice, caller, self.settings, self.state_folder)

    async def workdirs(self, caller: Caller) -> list[Path]:
        return await run_sync(self.registry.known_workdirs, caller)
