"""A pin as run format 1 stores it, in selection.json. Fields may be added, and never changed."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from minerd.catalog.pins import Pin
from minerd.harnesses.session import Snapshot


class StoredPin(TypedDict):
    path: str
    identity: str
    length: int
    digest: str
    entries: int
    project: str
    start: int
    abandoned: list[Sequence[int]]
    copies: list[Sequence[int]]
    templates: NotRequired[list[int]]
    # The first release stored neither, and the session's own folder as its project.
    projectName: NotRequired[str]
    inside: NotRequired[str]
    # Only a session in a database has these.
    key: NotRequired[str]
    end: NotRequired[str]
    cycles: NotRequired[list[Sequence[int]]]  # Only a selection that a search narrowed has them.


def to_stored(pin: Pin) -> StoredPin:
    stored = StoredPin(
        path=pin.file,
        identity=pin.snapshot.identity,
        length=pin.snapshot.length,
        digest=pin.snapshot.digest,
        entries=pin.entries,
        project=pin.project,
        start=pin.start,
        abandoned=pin.abandoned,
        copies=pin.copies,
    )
    if pin.templates:
        stored["templates"] = pin.templates
    if pin.project_name:
        stored["projectName"], stored["inside"] = pin.project_name, pin.inside
    if pin.key:
        stored["key"], stored["end"] = pin.key, pin.snapshot.end
    if pin.cycles is not None:
        stored["cycles"] = pin.cycles
    return stored


def from_stored(stored: StoredPin) -> Pin:
    return Pin(
        file=stored["path"],
        key=stored.get("key", ""),
        snapshot=Snapshot(
            identity=stored["identity"],
            length=stored["length"],
            digest=stored["digest"],
            end=stored.get("end", ""),
        ),
        entries=stored["entries"],
        project=stored["project"],
        project_name=stored.get("projectName", ""),
        inside=stored.get("inside", ""),
        start=stored["start"],
        abandoned=stored["abandoned"],
        copies=stored["copies"],
        templates=stored.get("templates", []),
        cycles=stored.get("cycles"),
    )
