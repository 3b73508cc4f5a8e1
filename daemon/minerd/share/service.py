"""The daemon's shared sessions."""

from dataclasses import dataclass

import anyio

from minerd.catalog.catalog import Catalog
from minerd.catalog.sources import Sources
from minerd.settings import SettingsFile
from minerd_protocol.places import Places


@dataclass
class Shares:
    places: Places
    settings: SettingsFile
    slots: anyio.CapacityLimiter
    catalog: Catalog
    sources: Sources
