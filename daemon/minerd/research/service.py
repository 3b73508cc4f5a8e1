"""The daemon's research children."""

from dataclasses import dataclass

from minerd.settings import SettingsFile
from minerd_protocol.places import Places


@dataclass
class Researchers:
    places: Places
    settings: SettingsFile
