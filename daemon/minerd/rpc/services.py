"""The parts of a running daemon, wired together for the handlers."""

import os
from datetime import UTC, datetime
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from minerd.caller import Caller
from minerd.catalog.catalog import Catalog
from minerd.catalog.sources import Sources
from minerd.idle import keep_small
from minerd.research.service import Researchers
from minerd.runs.again import Repeater
from minerd.runs.agents import Agents
from minerd.runs.analysts import Analysts
from minerd.runs.coordination import Coordination
from minerd.runs.history import History
from minerd.runs.holder import Holder
from minerd.runs.intake import Intakes
from minerd.runs.ownership import Ownership
from minerd.runs.pipeline import Pipeline
from minerd.runs.recovery import Recovery
from minerd.runs.removal import Remover
from minerd.runs.resume import Resumer
from minerd.runs.reuse import Reuser
from minerd.runs.run import Run
from minerd.settings import SettingsFile
from minerd.share.service import Shares
from minerd.stats.collector import Collector
from minerd.stats.service import Statistics
from minerd_protocol import PROTOCOL_VERSION, VERSION
from minerd_protocol.daemon import DaemonInfo
from minerd_protocol.places import Places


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
        collector = Collector(places, settings)
        self.catalog = Catalog(Path(places.cache), settings, self.slots, tasks, collector)
        self.statistics = Statistics(collector, self.catalog, self.sources)
        self.history = History(self.catalog, self.sources, self.agents, settings, self.slots)
        self.holder = Holder(state, settings, tasks)
        self.analysts = Analysts(settings, state)
        self.intakes = Intakes(self.holder, self.history, self.analysts)
        self.pipeline = Pipeline(self.holder, self.history)
        self.recovery = Recovery(self.holder)
        self.ownership = Ownership(self.holder, self.recovery, self.agents)
        self.resumer = Resumer(
            self.holder, self.ownership, self.agents, self.analysts, self.pipeline
        )
        self.reuser = Reuser(self.holder, self.recovery, self.analysts, self.intakes, self.pipeline)
        self.remover = Remover(self.holder, self.ownership)
        self.coordination = Coordination(self.holder, self.pipeline)
        self.repeater = Repeater(
            self.holder, self.recovery, self.history, self.analysts, self.intakes, self.pipeline
        )
        self.shares = Shares(places, settings, self.slots, self.catalog, self.sources)
        self.researchers = Researchers(places, settings)
        tasks.start_soon(keep_small)

    async def find(self, reference: str, caller: Caller) -> Run:
        """No answer may rest on an agent that is already dead."""
        await self.ownership.release_orphans()
        return await self.recovery.find(reference, caller)
