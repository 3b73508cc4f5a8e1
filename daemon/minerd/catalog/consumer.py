"""Lets the layers above see the entries of the catalog's parse, so that a session is parsed once.

A `Consumer` lives in the daemon. For each query it makes a `Sink`, of which every scanning job
takes a copy to its worker. There the sink gives a `Follower` for each session that is read.

A consumer may be shown the same entries again, as after a crash, and must then store them once.
Its failure costs only itself: the catalog goes on, and offers those sessions again next time.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable

from minerd.base.exceptions import as_error
from minerd.catalog.listing import Listing
from minerd.harnesses.entry import Entry, Header
from minerd_protocol.errors import MinerError


class Follower(Protocol):
    def add(self, entry: Entry) -> None:
        """It must not change the entry. In a resumed read, any exception starts the read afresh."""

    def finish(self, listing: Listing, *, resumable: bool) -> object | None:
        """The session counts. Without this call, what was added is to be forgotten.

        If `resumable`, it may return a resume state, which is pickled into the catalog and so must
        hold no conversation text. With None, the next read starts from the first entry.
        """


class Sink(Protocol):
    # A session that this consumer last saw under another epoch is shown to it again, whole.
    epoch: str

    def follow(self, source: str, header: Header, resume_state: Any) -> Follower | None:
        """With a resume state, only the later entries will come. None passes the session over."""

    def commit(self) -> object:
        """Ends a job, in the worker: the place to write. What it returns goes to `receive`."""


@runtime_checkable
class Retracting(Protocol):
    """A sink whose consumer may have stored a harness's side files as sessions."""

    def retract(self, path: str, max_line_bytes: int) -> None: ...


class Consumer(Protocol):
    name: str

    async def sink(self) -> Sink | None:
        """None while nothing is wanted."""

    async def receive(self, result: Any) -> bool:
        """Whether all that one job's sink saw is now safely stored."""

    def failed(self, error: MinerError) -> None:
        """Its sink raised in a worker, and that job's sessions will be offered again."""


class Feed(NamedTuple):
    """A consumer that wants entries, with its sink for this query."""

    consumer: Consumer
    sink: Sink


async def open_feeds(consumers: Iterable[Consumer]) -> list[Feed]:
    return [Feed(consumer, sink) for consumer in consumers if (sink := await consumer.sink())]


class JobSinks:
    """One job's sinks, by their consumers' names. One that raises is left out from then on."""

    def __init__(self, sinks: Mapping[str, Sink]) -> None:
        self.working = dict(sinks)
        self.failures: dict[str, Any] = {}  # The errors are in their wire form.

    @property
    def epochs(self) -> dict[str, str]:
        return {name: sink.epoch for name, sink in self.working.items()}

    def drop(self, name: str, exception: Exception) -> None:
        del self.working[name]
        self.failures[name] = as_error(exception).to_wire()

    def retract(self, path: str, max_line_bytes: int) -> None:
        for name, sink in list(self.working.items()):
            try:
                if isinstance(sink, Retracting):
                    sink.retract(path, max_line_bytes)
            except Exception as exception:
                self.drop(name, exception)

    def commit(self) -> dict[str, object]:
        results = {}
        for name, sink in list(self.working.items()):
            try:
                results[name] = sink.commit()
            except Exception as exception:
                self.drop(name, exception)
        return results
