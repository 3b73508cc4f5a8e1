"""When the harnesses that delete their history will take the next session. All of it blocks."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from minerd.base.caller import Caller
from minerd.base.timeframe import day, zone
from minerd.catalog.listing import Listing
from minerd.harnesses.harness import Retention
from minerd.harnesses.table import HARNESSES
from minerd_protocol.archive import Expiry

_DAY_SECONDS = 86_400
_LONGEST_DAYS = 36_500  # More is a way to say never, and soon leaves the calendar.


def retentions(caller: Caller) -> dict[str, Retention]:
    """By harness, for those that have history here."""
    found = {}
    for harness in HARNESSES:
        rule = harness.retention(caller.environment, caller.cwd)
        if rule and rule.days < _LONGEST_DAYS and os.path.isdir(rule.folder):
            found[harness.name] = rule._replace(folder=Path(os.path.realpath(rule.folder)))
    return found


def expiries(
    rules: dict[str, Retention], listings: Iterable[Listing], time_zone: str
) -> list[Expiry]:
    times: dict[str, list[float]] = {name: [] for name in rules}
    for item in listings:
        rule = rules.get(item.harness)
        if rule and item.status == "session" and item.path.startswith(f"{rule.folder}/"):
            with suppress(OSError):
                times[item.harness].append(os.stat(item.path).st_mtime + rule.days * _DAY_SECONDS)
    now = time.time()
    return [
        Expiry(
            harness=name,
            days=rules[name].days,
            reason=rules[name].reason,
            sessions=len(ends),
            overdue=sum(end <= now for end in ends),
            next_date=day(
                round(min(*ends, now + _LONGEST_DAYS * _DAY_SECONDS) * 1000), zone(time_zone)
            ),
        )
        for name, ends in times.items()
        if ends
    ]
