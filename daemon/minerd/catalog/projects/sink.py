"""Notes where each session ran, in the worker that reads it."""

from dataclasses import dataclass, field

from minerd.catalog.projects.place import Place
from minerd.harnesses.entry import Header


@dataclass
class PlaceSink:
    epoch: str
    places: dict[Place, int] = field(default_factory=dict)

    def follow(self, source: str, header: Header, resume_state: object) -> None:
        place = Place.of(header)
        self.places[place] = min(header.time, self.places.get(place, header.time))

    def commit(self) -> dict[Place, int]:
        return self.places
