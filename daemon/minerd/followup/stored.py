"""The stored types of `followup.json` and `earlier.json`."""

from typing import NotRequired

from typing_extensions import TypedDict

from minerd.base.run_format import DocumentKind
from minerd.publish.stored import StoredLapsed, StoredMark

EARLIER = "earlier.json"


class StoredSplit(TypedDict):
    at: str
    basis: str
    commit: NotRequired[str | None]
    path: NotRequired[str | None]


class StoredFollowUp(TypedDict):
    marks: NotRequired[dict[str, StoredMark | None]]
    split: NotRequired[StoredSplit | None]


class StoredEarlierFinding(StoredLapsed):
    key: str | None
    places: list[tuple[str, int, int]]
    cycles: NotRequired[list[tuple[int, int]]]
    reach: NotRequired[int]
    method: NotRequired[str]
    lowerBound: NotRequired[bool]
    gist: NotRequired[list[str]]


class StoredEarlierSession(TypedDict):
    source: str
    sessionId: str
    project: str
    projectName: str
    harness: str
    cycles: list[tuple[int, str]]
    age: int


class StoredEarlierRun(TypedDict):
    runId: str
    lastDate: str | None
    findings: list[StoredEarlierFinding]
    lastLines: dict[str, int]
    groups: dict[str, int]
    sessions: NotRequired[list[StoredEarlierSession]]
    method: NotRequired[str]


FOLLOW_UP_FILE = DocumentKind("followup", StoredFollowUp)
EARLIER_FILE = DocumentKind("earlier", StoredEarlierRun)
