"""What the published files say of a run, besides its findings."""

import shlex
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from minerd.analysts.signals.jobs import NAME as SIGNALS
from minerd.base.timeframe import zone
from minerd.cut.finished import Cut
from minerd.tasks.rounds import Author
from minerd_protocol._wording.formats import describe_matching, describe_timeframe, from_home


@dataclass(slots=True)
class RunFacts:
    run: Path
    run_id: str
    goal: str | None
    analyst: str
    detail: str
    redacted: bool
    coverage: dict[str, Any]
    cut: Cut
    problems: list[dict[str, Any]]  # Files and records that could not be used.
    usage: dict[str, Any] | None
    home: str = ""  # The reader's home folder.

    @property
    def zone(self) -> tzinfo:
        return zone(self.coverage["timeframe"]["timeZone"])

    @property
    def reference(self) -> str:
        """RUN in a command that is to be copied. Only a daemon that knows the run's workdir finds
        it by id, and the demo's is gone. A path that cannot be shown as it is would not work."""
        return shlex.quote(path) if (path := str(self.run)).isprintable() else self.run_id


def is_rule_based(author: Author) -> bool:
    """To ask the table of analysts would double the start of a worker that publishes."""
    return author.analyst == SIGNALS


def coverage_values(facts: RunFacts, authors: Mapping[str, Author]) -> dict[str, Any]:
    """What the summary and the report both say of how the run was made."""
    matching = facts.coverage.get("matching")
    return {
        "goal": facts.goal,
        "rule_based": facts.analyst == SIGNALS,
        "run": facts.reference,
        "partly_by_model": not all(map(is_rule_based, authors.values())),
        "usage": facts.usage,
        "analysts": Counter(authors.values()),
        "coverage": facts.coverage,
        "timeframe": describe_timeframe(facts.coverage["timeframe"]),
        "query": matching and matching["query"],
        "matching": matching and describe_matching(matching),
        "cut": facts.cut.totals,
        "detail": facts.detail,
        "redacted": facts.redacted,
        "problems": facts.problems,
        "from_home": partial(from_home, home=facts.home),
    }
