"""The stored types of `followup.json` and `earlier.json`."""

from typing import NotRequired

from typing_extensions import TypedDict

from minerd.base.run_format import DocumentKind
from minerd.publish.stored import StoredLapsed, StoredMark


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


class StoredEarlierRun(TypedDict):
    runId: str
    lastDate: str | None
    findings: list[StoredEarlierFinding]
    lastLines: dict[str, int]
    groups: dict[str, int]


FOLLOW_UP_FILE = DocumentKind("followup", StoredFollowUp)
EARLIER_FILE = DocumentKind("earlier", StoredEarlierRun)
