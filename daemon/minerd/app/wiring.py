"""Puts the daemon's parts together."""

import os
from datetime import UTC, datetime
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from minerd.app.consumers import CONSUMERS
from minerd.archive.service import Archive
from minerd.base.settings import SettingsFile
from minerd.catalog.catalog import Catalog
from minerd.catalog.projects.known import KnownProjects
from minerd.catalog.sources import Sources
from minerd.operations.history import History
from minerd.operations.services import Services
from minerd.research.service import Researchers
from minerd.runs.agents import Agents
from minerd.runs.ownership import Ownership
from minerd.runs.recovery import Recovery
from minerd.runs.registry import RunRegistry
from minerd.sessions.approvals import Approvals
from minerd.share.service import Shares
from minerd.stats.collector import Collector
from minerd.stats.service import Statistics
from minerd_protocol import PROTOCOL_VERSION, VERSION
from minerd_protocol._places import Places
from minerd_protocol.daemon import DaemonInfo


def wire(places: Places, settings: SettingsFile, tasks: TaskGroup) -> Services:
    state = Path(places.state)
    slots = anyio.CapacityLimiter(settings.current.max_workers)
    agents, sources = Agents(), Sources(state, settings)
    consumers = [make(places, settings) for make in CONSUMERS]
    catalog = Catalog(Path(places.cache), settings, slots, tasks, consumers)
    known, collector = catalog.consumer(KnownProjects), catalog.consumer(Collector)
    known.witness = collector.repositories_seen
    registry = RunRegistry(state, settings, tasks)
    recovery = Recovery(registry)
    return Services(
        info=DaemonInfo(
            pid=os.getpid(),
            version=VERSION,
            protocol_version=PROTOCOL_VERSION,
            socket=places.socket,
            started_at=datetime.now(UTC),
        ),
        state_folder=state,
        settings=settings,
        stopping=anyio.Event(),
        slots=slots,
        agents=agents,
        sources=sources,
        catalog=catalog,
        history=History(catalog, known, sources, agents, settings, slots),
        statistics=Statistics(collector, catalog, known, sources),
        archive=Archive(places, settings, slots, catalog, known, sources),
        registry=registry,
        recovery=recovery,
        ownership=Ownership(registry, recovery, agents),
        approvals=Approvals(state),
        shares=Shares(places, settings, slots, catalog, sources),
        researchers=Researchers(places, settings),
    )
