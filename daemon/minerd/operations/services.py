"""The parts of a running daemon, wired together for the handlers."""

import os
from datetime import UTC, datetime
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from minerd.analysts.choice import Analysts
from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.catalog.catalog import Catalog
from minerd.catalog.sources import Sources
from minerd.operations.again import Repeater
from minerd.operations.consumers import CONSUMERS
from minerd.operations.coordinate import Coordination
from minerd.operations.delete import Remover
from minerd.operations.history import History
from minerd.operations.intake import Intakes
from minerd.operations.pipeline import Pipeline
from minerd.operations.resume import Resumer
from minerd.operations.reuse import Reuser
from minerd.research.service import Researchers
from minerd.runs.agents import Agents
from minerd.runs.ownership import Ownership
from minerd.runs.recovery import Recovery
from minerd.runs.registry import RunRegistry
from minerd.runs.run import Run
from minerd.share.service import Shares
from minerd.stats.collector import Collector
from minerd.stats.service import Statistics
from minerd_protocol import PROTOCOL_VERSION, VERSION
from minerd_protocol._places import Places
from minerd_protocol.daemon import DaemonInfo


class Services:
    def __init__(self, places: Places, settings: SettingsFile, tasks: TaskGroup) -> None:
        state = Path(places.state)
        self.info = DaemonInfo(
            pid=os.getpid(),
            version=VERSION,
            protocol_version=PROTOCOL_VERSION,
            socket=places.socket,
            started_at=datetime.now(UTC),
        )
        self.settings = settings
        self.stopping = anyio.Event()
        self.slots = anyio.CapacityLimiter(settings.current.max_workers)
        self.agents = Agents()
        self.sources = Sources(state, settings)
        consumers = [make(places, settings) for make in CONSUMERS]
        self.catalog = Catalog(Path(places.cache), settings, self.slots, tasks, consumers)
        self.statistics = Statistics(self.catalog.consumer(Collector), self.catalog, self.sources)
        self.history = History(self.catalog, self.sources, self.agents, settings, self.slots)
        self.registry = RunRegistry(state, settings, tasks)
        self.analysts = Analysts(settings, state)
        self.intakes = Intakes(self.registry, self.history, self.analysts)
        self.pipeline = Pipeline(self.registry, self.history)
        self.recovery = Recovery(self.registry)
        self.ownership = Ownership(self.registry, self.recovery, self.agents)
        self.resumer = Resumer(
            self.registry, self.ownership, self.agents, self.analysts, self.pipeline
        )
        self.reuser = Reuser(
            self.registry, self.recovery, self.analysts, self.intakes, self.pipeline
        )
        self.remover = Remover(self.registry, self.ownership)
        self.coordination = Coordination(self.registry, self.pipeline)
        self.repeater = Repeater(
            self.registry, self.recovery, self.history, self.analysts, self.intakes, self.pipeline
        )
        self.shares = Shares(places, settings, self.slots, self.catalog, self.sources)
        self.researchers = Researchers(places, settings)

    async def find(self, reference: str, caller: Caller) -> Run:
        """No answer may rest on an agent that is already dead."""
        await self.ownership.release_orphans()
        return await self.recovery.find(reference, caller)
