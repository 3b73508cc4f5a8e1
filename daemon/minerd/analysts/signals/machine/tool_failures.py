"""Failed calls, each under its cause."""

from collections.abc import Iterator, Sequence

from minerd.analysts.signals.machine.diagnosis import Step
from minerd.analysts.signals.machine.sightings import Sighting


def tool_failures(steps: Sequence[Step]) -> Iterator[Sighting]:
    return (
        Sighting(failure.claim, call.passage, failure.quote) for call, failure in steps if failure
    )
