"""Every consumer of the catalog's parse. `minerd.catalog.consumer` says what one must do."""

from collections.abc import Callable

from minerd.base.settings import SettingsFile
from minerd.catalog.consumer import Consumer
from minerd.catalog.projects.known import KnownProjects
from minerd.search.index import SearchIndex
from minerd.stats.collector import Collector
from minerd_protocol._places import Places

CONSUMERS: list[Callable[[Places, SettingsFile], Consumer]] = [
    KnownProjects,
    Collector,
    SearchIndex,
]
