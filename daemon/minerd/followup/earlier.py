"""`earlier.json`: all that a repeat needs of the run before it, so that one may be deleted, and so
may the sessions that it read."""

from pathlib import Path

import orjson

from minerd.base.run_format import stamped
from minerd.cut.finished import read_checked
from minerd.followup.stored import EARLIER, EARLIER_FILE
from minerd_protocol.base import Model
from minerd_protocol.findings import LapsedFinding

# An entry's session id, line and time, which stay as they are when its file is moved.
EntryPosition = tuple[str, int, int]
# A session's index in `sessions`, and the start of one of its cycles.
CyclePosition = tuple[int, int]


class EarlierSession(Model):
    source: str
    session_id: str = ""
    project: str = ""
    project_name: str = ""
    harness: str = ""
    cycles: list[tuple[int, str]] = []
    """Each one's start and model."""
    age: int = 0
    """How many runs in a row have found it gone."""


class EarlierFinding(LapsedFinding):
    key: str | None
    places: list[EntryPosition]
    cycles: list[CyclePosition] = []
    reach: int = 0
    """It was looked for in the sessions of up to this age."""
    method: str = ""
    lower_bound: bool = False
    gist: list[str] = []


class EarlierRunSnapshot(Model):
    run_id: str
    last_date: str | None
    findings: list[EarlierFinding]
    last_lines: dict[str, int]
    """How far each session was read."""
    groups: dict[str, int]
    """The first task of each session. Those that shared a task are cut together again."""
    sessions: list[EarlierSession] = []
    method: str = ""
    """Who analysed, and by which revision of the rules."""

    @classmethod
    def read(cls, run: Path, digest: str) -> "EarlierRunSnapshot":
        return cls.decode(read_checked(run / EARLIER, digest), run / EARLIER)

    @classmethod
    def decode(cls, data: bytes, path: Path) -> "EarlierRunSnapshot":
        snapshot = cls.model_validate(EARLIER_FILE.decode(data, path))
        # The first release kept nothing of a session but how far it was read.
        if not snapshot.sessions:
            snapshot.sessions = [EarlierSession(source=each) for each in snapshot.last_lines]
        return snapshot

    def encode(self) -> bytes:
        stored = EARLIER_FILE.named_fields(self.model_dump(mode="json"))
        return orjson.dumps(stamped(stored), option=orjson.OPT_APPEND_NEWLINE)
