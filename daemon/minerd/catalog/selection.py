"""Chooses sessions by project and timeframe, and adds them up."""

import os
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import orjson

from minerd.base.caller import Caller
from minerd.base.timeframe import day, zone
from minerd.catalog.listing import Listing
from minerd.catalog.projects import Folders, main_folder
from minerd.harnesses.table import HARNESSES
from minerd_protocol.errors import InvalidParams
from minerd_protocol.selection import Damaged, HarnessTotals, Selection, Timeframe, Totals
from minerd_protocol.source import Problem, Project

_NAMES = [harness.name for harness in HARNESSES]

# The id and the file of a session that is being written. The file, where known, is exact.
LiveSession = tuple[str | None, str | None]


@dataclass
class SelectedSessions:
    """What a selection covers, and what it had to leave out."""

    window: range
    sessions: list[Listing] = field(default_factory=list)
    unsupported: list[Listing] = field(default_factory=list)
    # These name no project, so any selection may be missing them.
    unusable: list[Listing] = field(default_factory=list)
    excluded: int = 0

    @property
    def damaged(self) -> Damaged:
        return Damaged(
            files=len(self.unusable) + sum(1 for item in self.sessions if item.damaged),
            records=sum(item.damaged for item in self.sessions),
        )


def absolute(selection: Selection, caller: Caller) -> Selection:
    """The selection with its defaults filled in and its paths made absolute."""
    if selection.all_projects and selection.projects:
        raise InvalidParams("Projects were named along with all projects.", "Give one of the two.")
    check_harnesses(selection.harnesses)
    projects = [] if selection.all_projects else selection.projects or ["."]
    return selection.model_copy(
        update={
            "projects": [caller.project(path) for path in projects],
            "exclude_projects": [caller.project(path) for path in selection.exclude_projects],
        }
    )


def check_harnesses(harnesses: Iterable[str]) -> None:
    if unknown := [name for name in harnesses if name not in _NAMES]:
        names = f"{', '.join(_NAMES[:-1])} or {_NAMES[-1]}"
        raise InvalidParams(f"{unknown[0]!r} is no known harness.", f"Use {names}.")


def window_of(timeframe: Timeframe) -> range:
    start, end = timeframe.start, timeframe.end
    return range(
        round(start.timestamp() * 1000) if start else 0,
        round(end.timestamp() * 1000) if end else 1 << 62,
    )


def choose(
    listings: Iterable[Listing],
    selection: Selection,
    timeframe: Timeframe,
    live: Collection[LiveSession],
) -> SelectedSessions:
    chosen = SelectedSessions(window_of(timeframe))
    wanted = cache(Folders(selection.projects).__contains__)
    unwanted = cache(Folders(selection.exclude_projects).__contains__)
    files = {os.path.realpath(file) for _, file in live if file}
    names = tuple(f"/{os.path.basename(file)}" for file in files)
    ids = {*selection.exclude_sessions, *(id for id, file in live if id and not file)}
    timed = timeframe.start or timeframe.end
    for item in listings:
        if item.status in ("unusable", "unreadable"):
            chosen.unusable.append(item)
        elif (
            item.status == "other"
            or not (selection.all_projects or wanted(item.project))
            or (selection.harnesses and item.harness not in selection.harnesses)
            or (timed and not any(map(chosen.window.__contains__, _starts([item]))))
        ):
            continue
        elif (
            item.status == "own"
            or item.session_id in ids
            or (ids and _stem(item) in ids)
            or unwanted(item.project)
            or (item.path.endswith(names) and os.path.realpath(item.path) in files)
        ):
            chosen.excluded += 1
        else:
            (chosen.sessions if item.status == "session" else chosen.unsupported).append(item)
    return chosen


def _stem(item: Listing) -> str:
    """A fork that is named after its id may still open with records that bear its parent's."""
    return item.name.removesuffix(".jsonl")


def _starts(sessions: Iterable[Listing]) -> memoryview:
    # In a format that cannot be read, the header's time may be all that there is to go by.
    packed = [
        item.cycle_starts
        or (array("q", [item.header_time]) if item.status == "unsupported" else b"")
        for item in sessions
    ]
    return memoryview(b"".join(packed)).cast("q")


def totals(sessions: Sequence[Listing], time_zone: str, window: range = range(1 << 62)) -> Totals:
    first, end = max(window.start, 1), window.stop
    starts = [start for start in _starts(sessions) if first <= start < end]
    where = zone(time_zone)
    return Totals(
        sessions=len(sessions),
        bytes=sum(item.length for item in sessions),
        first_date=day(min(starts), where) if starts else None,
        last_date=day(max(starts), where) if starts else None,
    )


def counts(sessions: Iterable[Listing]) -> dict[str, int]:
    found = Counter(item.harness for item in sessions)
    return {name: found[name] for name in _NAMES if name in found}


def by_harness(sessions: Sequence[Listing], time_zone: str, window: range) -> list[HarnessTotals]:
    groups = {name: [item for item in sessions if item.harness == name] for name in _NAMES}
    return [
        HarnessTotals(harness=name, **dict(totals(group, time_zone, window)))
        for name, group in groups.items()
        if group
    ]


def projects(listings: Iterable[Listing], caller: Caller) -> list[Project]:
    """The most recently active first."""
    sessions = [item for item in listings if item.status == "session"]
    mains = {path: main_folder(path, caller.home) for path in {item.project for item in sessions}}
    groups: dict[str, list[Listing]] = {}
    for item in sessions:
        groups.setdefault(mains[item.project], []).append(item)
    found = [
        Project(
            path=path, sessions_by_harness=counts(group), **dict(totals(group, caller.time_zone))
        )
        for path, group in sorted(groups.items())
    ]
    return sorted(found, key=lambda project: project.last_date or "", reverse=True)


def problems(listings: Iterable[Listing]) -> list[Problem]:
    found = []
    for item in listings:
        if item.status == "unsupported":
            found.append(Problem(path=item.source, reason=f"{item.reason} is not supported"))
        elif item.reason:
            found.append(Problem(path=item.source, reason=item.reason))
        else:
            damage = orjson.loads(item.damage)
            found += (Problem(path=item.source, line=line, reason=why) for line, why in damage)
    return found


def unmatched(listings: Sequence[Listing], selection: Selection) -> list[str]:
    if not (selection.exclude_sessions or selection.exclude_projects):
        return []
    ids = {id for item in listings if item.harness for id in (item.session_id, _stem(item))}
    folders = {item.project for item in listings}
    projects = [
        p for p in selection.exclude_projects if not any(map(Folders([p]).__contains__, folders))
    ]
    return projects + [id for id in selection.exclude_sessions if id not in ids]
