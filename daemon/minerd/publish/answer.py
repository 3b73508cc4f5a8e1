"""The answer as a person reads it. It names findings by id, and code puts their counts there."""

import re
from collections.abc import Callable, Mapping

from minerd.findings.sections import FINDING_ID
from minerd_protocol._wording.run_text import spread

_IDS = re.compile(rf"{FINDING_ID.pattern}(?:, {FINDING_ID.pattern})*")


def reference(number: int | None, occurrences: int, sessions: int, kinds: Mapping[str, int]) -> str:
    """A finding that the user dismissed has no number."""
    counts = spread(occurrences, sessions, kinds if len(kinds) > 1 else {})
    return f"finding {number}, {counts}" if number else counts


def with_references(answer: str, worded: Callable[[str], str]) -> str:
    return _IDS.sub(lambda ids: "; ".join(map(worded, FINDING_ID.findall(ids[0]))), answer)
