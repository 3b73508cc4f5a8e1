"""The stored types of `attempt-N.json`, `accepted.json` and `round.json`."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from minerd.base.run_format import DocumentKind
from minerd.findings.stored import StoredFinding, StoredRules, StoredSynthesis

Delivery = Literal["proven", "asserted"]
# From revision 2, a quote's mark is its kind, and a model's last round gives the findings' order.
# A repeat trusts no absence across two revisions, so raise it when the signals find other things.
# tests/analysts/signals/test_revision.py notices when they do.
REVISION = 2


class StoredAttemptUsage(TypedDict):
    calls: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost: float
    list_cost: NotRequired[float]
    unpriced: NotRequired[int]


class StoredAttempt(TypedDict):
    analyst: str
    pages_read: list[int]
    failure: str | None
    model: str | None
    spent: StoredAttemptUsage
    delivery: Delivery
    reuse_key: str | None


class StoredAccepted(TypedDict):
    attempt: int
    analyst: str
    delivery: Delivery
    inputs: dict[str, str]
    output: str
    model: str | None
    reuse_key: str | None
    reused: bool
    findings: list[StoredFinding]
    synthesis: StoredSynthesis | None
    revision: NotRequired[int]


class StoredRound(TypedDict):
    number: int
    final: bool
    tasks: dict[str, list[str]]
    unsynthesised: list[str]
    rules: StoredRules | None
    input_tokens: int


ATTEMPT = DocumentKind("attempt", StoredAttempt)
ACCEPTED = DocumentKind("accepted", StoredAccepted)
ROUND = DocumentKind("round", StoredRound)
