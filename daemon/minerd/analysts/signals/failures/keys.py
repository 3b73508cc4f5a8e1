"""The key of a finding about a failure. It is stored as text, written and read back only here."""

from typing import NamedTuple

from minerd.findings.finding import Claim


class FailureKey(NamedTuple):
    """What went wrong, and with what. Of two subjects, only the second may hold a colon."""

    problem: str
    subjects: tuple[str, ...]


def write_key(problem: str, *subjects: str) -> str:
    return ":".join((problem, *subjects))


def read_key(claim: Claim) -> FailureKey:
    problem, *subjects = (claim.key or claim.title).split(":", 2)
    return FailureKey(problem, tuple(subjects))
