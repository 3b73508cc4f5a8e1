"""The job that searches sessions for what was said again.

The daemon imports this to name it, so the signals are imported only where it runs.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from minerd.changes.rule_book import Sitting, Standing
from minerd.cut.cutter import CutOptions
from minerd_protocol.errors import SourceChanged

_JOB_BYTES = 16_000_000


@dataclass(slots=True)
class SearchJob:
    standing: Sequence[Standing]
    options: CutOptions
    sessions: list[Sitting] = field(default_factory=list)


class Said(NamedTuple):
    rule: int  # Its position in the rule book.
    quote: str
    time: int
    session_id: str
    line: int
    cycle: int


def batches(
    standing: Sequence[Standing], options: CutOptions, sessions: Sequence[Sitting]
) -> Iterator[SearchJob]:
    job, size = SearchJob(standing, options), 0
    for each in sorted(sessions, key=lambda each: -each.pin.length):
        job.sessions.append(each)
        if (size := size + each.pin.length) >= _JOB_BYTES:
            yield job
            job, size = SearchJob(standing, options), 0
    if job.sessions:
        yield job


def search(job: SearchJob) -> dict[str, list[Said]]:
    """By source. A session that is no longer what the catalog saw is missing."""
    from minerd.changes.reminders import Search

    found, searching = {}, Search(job.standing, job.options)
    for pin, seat, _ in job.sessions:
        with suppress(SourceChanged):
            found[pin.source] = searching.session(pin, seat)
    return found
