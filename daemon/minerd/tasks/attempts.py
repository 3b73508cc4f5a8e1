"""`attempt-N.json`: who tried a task, what that used, and why it failed. All of it blocks."""

from dataclasses import dataclass, field
from pathlib import Path

from minerd.base import disk
from minerd.llm.usage import total, usage_of
from minerd.tasks.outputs import Output
from minerd.tasks.stored import ATTEMPT, Delivery, StoredAttempt
from minerd_protocol.run import Usage


@dataclass(slots=True)
class AttemptRecord:
    analyst: str
    pages_read: list[int] = field(default_factory=list)
    failure: str | None = None
    # The rest is known once a model has answered.
    model: str | None = None
    usage: Usage = field(default_factory=usage_of)
    delivery: Delivery = "asserted"
    reuse_key: str | None = None


def open_attempt(output: Output, analyst: str) -> int:
    number = output.next_attempt()
    save_attempt(output, number, AttemptRecord(analyst))
    return number


def read_attempt(output: Output, number: int) -> AttemptRecord:
    """An attempt that left no record has no analyst. Rules record nothing but their output."""
    stored = ATTEMPT.read(_path(output, number))
    return _load(stored) if stored else AttemptRecord("")


def save_attempt(output: Output, number: int, attempt: AttemptRecord) -> None:
    disk.write(_path(output, number), ATTEMPT.encode(_store(attempt)))


def fail_attempt(output: Output, number: int, reason: str) -> None:
    attempt = read_attempt(output, number)
    attempt.failure = reason
    save_attempt(output, number, attempt)


def usage_in(run: Path) -> Usage:
    """What all the attempts of a run have used."""
    patterns = "analyze/T*/attempt-*.json", "synthesis/R*/S*/attempt-*.json"
    paths = (
        path for pattern in patterns for path in run.glob(pattern) if path.name.count(".") == 1
    )
    return total(_load(stored).usage for stored in map(ATTEMPT.read, paths) if stored)


def _path(output: Output, number: int) -> Path:
    return output.attempt_path(number).with_suffix(".json")


def _store(attempt: AttemptRecord) -> StoredAttempt:
    usage = attempt.usage
    return {
        "analyst": attempt.analyst,
        "pages_read": attempt.pages_read,
        "failure": attempt.failure,
        "model": attempt.model,
        "spent": {
            "calls": usage.calls,
            "input": usage.input,
            "output": usage.output,
            "cache_read": usage.cache_read,
            "cache_write": usage.cache_write,
            "cost": usage.cost,
            "list_cost": usage.list_cost,
            "unpriced": usage.unpriced,
        },
        "delivery": attempt.delivery,
        "reuse_key": attempt.reuse_key,
    }


def _load(stored: StoredAttempt) -> AttemptRecord:
    return AttemptRecord(
        analyst=stored["analyst"],
        pages_read=stored["pages_read"],
        failure=stored["failure"],
        model=stored["model"],
        usage=usage_of(**stored["spent"]),
        delivery=stored["delivery"],
        reuse_key=stored["reuse_key"],
    )
