"""Chooses sessions by project and timeframe, and adds them up."""

import os
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import orjson

from minerd.base.caller import Caller
from minerd.base.timeframe import day, zone
from minerd.catalog.listing import Listing
from minerd.catalog.pins import Stretch
from minerd.catalog.projects.atlas import Atlas, path_typed
from minerd.catalog.projects.atlas import Project as KnownProject
from minerd.catalog.projects.matching import Certainty, Match
from minerd.catalog.projects.place import Place
from minerd.catalog.projects.strays import Traces
from minerd.harnesses.table import HARNESSES
from minerd_protocol.errors import InvalidParams
from minerd_protocol.selection import Damaged, Doubted, HarnessTotals, Selection, Timeframe, Totals
from minerd_protocol.source import Problem, Project

_NAMES = [harness.name for harness in HARNESSES]
PASSED_OVER = ("other", "empty")
FOREIGN = "foreign"
_PLACED = ("session", "unsupported", "own")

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
    # Each of these counts sessions by the path of their project.
    may_belong: Counter[str] = field(default_factory=Counter)
    excluded_in_doubt: Counter[str] = field(default_factory=Counter)
    unmatched: list[str] = field(default_factory=list)  # Exclusions that fit no session.
    # If a search narrowed it: the cycles that are kept, by source, and the sessions that have none.
    cycles: dict[str, list[Stretch]] | None = None
    not_matching: list[Listing] = field(default_factory=list)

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


def with_names_resolved(typed: Selection, selection: Selection, atlas: Atlas) -> Selection:
    """`selection` is the absolute form of `typed`."""
    wanted = zip(typed.projects or selection.projects, selection.projects, strict=True)
    unwanted = zip(typed.exclude_projects, selection.exclude_projects, strict=True)
    excluded = [path for each in unwanted for path in _unwanted_paths(atlas, *each)]
    projects = [_wanted_path(atlas, *each) for each in wanted]
    return selection.model_copy(
        update={"projects": projects, "exclude_projects": list(dict.fromkeys(excluded))}
    )


def _unwanted_paths(atlas: Atlas, typed: str, as_path: str) -> list[str]:
    """A word excludes the folder of that name, and each project that is or was called so."""
    word = typed.rstrip("/").lower()
    named = [
        project.path
        for name, project in sorted(atlas.by_name.items())
        if project.path and word in (name.lower(), *project.called)
    ]
    return named if named and not atlas.is_folder(as_path) else [as_path, *named]


def _wanted_path(atlas: Atlas, typed: str, as_path: str) -> str:
    path = path_typed(atlas, typed, as_path)
    namesakes = sorted(name for name in atlas.by_name if name.endswith(f"/{typed}"))
    if path == as_path and len(namesakes) > 1 and not os.path.isdir(path):
        hint = f"Name one of them: {', '.join(namesakes)}."
        raise InvalidParams(f"Several projects are called {typed}.", hint)
    return path


def places_of(listings: Iterable[Listing]) -> dict[Place, int]:
    """With the time of each one's first session."""
    found: dict[tuple[str, str, str], int] = {}
    for item in listings:
        if item.status in _PLACED:
            place = item.project, item.address, item.main
            if item.header_time < found.get(place, 1 << 63):
                found[place] = item.header_time
    return {Place(*place): time for place, time in found.items()}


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


class _Verdict(NamedTuple):
    """What a selection's projects make of one place."""

    path: str  # That of its project.
    wanted: Certainty
    unwanted: Certainty


class _Judge:
    def __init__(self, selection: Selection, atlas: Atlas, traces: Traces) -> None:
        self._atlas, self._all = atlas, selection.all_projects
        self._wanted = [Match(atlas, path, traces) for path in selection.projects]
        self._unwanted = {path: Match(atlas, path, traces) for path in selection.exclude_projects}
        self.unmatched = dict.fromkeys(self._unwanted)

    def verdict(self, *place: str) -> _Verdict:
        location = self._atlas.locations[Place(*place)]
        wanted = max((match.of(location) for match in self._wanted), default=Certainty.NO)
        unwanted = Certainty.NO
        for path, match in self._unwanted.items():
            if certainty := match.of(location):
                self.unmatched.pop(path, None)
                unwanted = max(unwanted, certainty)
            elif match.may_hide(location):
                unwanted = max(unwanted, Certainty.PERHAPS)
        # To ask for a project by itself is to say that it is not the excluded one.
        if unwanted is Certainty.PERHAPS and any(m.is_only(location) for m in self._wanted):
            unwanted = Certainty.NO
        return _Verdict(location.project.path, Certainty.SURELY if self._all else wanted, unwanted)


def choose(
    listings: Sequence[Listing],
    selection: Selection,
    timeframe: Timeframe,
    live: Collection[LiveSession],
    atlas: Atlas,
) -> SelectedSessions:
    chosen = SelectedSessions(window_of(timeframe))
    judge = _Judge(selection, atlas, Traces(atlas, listings))
    verdict_on = cache(judge.verdict)
    files = {os.path.realpath(file) for _, file in live if file}
    names = tuple(f"/{os.path.basename(file)}" for file in files)
    ids = {*selection.exclude_sessions, *(id for id, file in live if id and not file)}
    timed = timeframe.start or timeframe.end
    for item in listings:
        if item.status not in _PLACED:
            if item.status not in (*PASSED_OVER, FOREIGN):
                chosen.unusable.append(item)
            continue
        path, wanted, unwanted = verdict_on(item.project, item.address, item.main)
        if (
            not wanted
            or (selection.harnesses and item.harness not in selection.harnesses)
            or (timed and not any(map(chosen.window.__contains__, _starts([item]))))
        ):
            continue
        is_left_out = (
            item.status == "own"
            or item.session_id in ids
            or (ids and _stem(item) in ids)
            or (item.path.endswith(names) and os.path.realpath(item.path) in files)
        )
        if wanted is Certainty.PERHAPS:
            if path and item.status == "session" and not (is_left_out or unwanted):
                chosen.may_belong[path] += 1
        elif is_left_out or unwanted:
            chosen.excluded += 1
            if unwanted is Certainty.PERHAPS and not is_left_out:
                chosen.excluded_in_doubt[path] += 1
        else:
            (chosen.sessions if item.status == "session" else chosen.unsupported).append(item)
    chosen.unmatched = [*judge.unmatched, *_unknown_ids(listings, selection.exclude_sessions)]
    return chosen


def doubted(sessions: Counter[str]) -> list[Doubted]:
    ordered = sorted(sessions.items(), key=lambda each: (-each[1], each[0]))
    return [Doubted(path=path, sessions=count) for path, count in ordered]


def _unknown_ids(listings: Iterable[Listing], excluded: Sequence[str]) -> list[str]:
    if not excluded:
        return []
    ids = {id for item in listings if item.harness for id in (item.session_id, _stem(item))}
    return [id for id in excluded if id not in ids]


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
    starts, where = _starts(sessions).tolist(), zone(time_zone)
    ends = [min(starts), max(starts)] if starts else []
    if not all(first <= start < end for start in ends):
        starts = [start for start in starts if first <= start < end]
    else:
        starts = ends  # No others count, and there may be a million.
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
    groups: dict[str, list[Listing]] = {name: [] for name in _NAMES}
    for item in sessions:
        groups[item.harness].append(item)
    return [
        HarnessTotals(harness=name, **dict(totals(group, time_zone, window)))
        for name, group in groups.items()
        if group
    ]


def added_up(parts: Sequence[Totals]) -> Totals:
    return Totals(
        sessions=sum(part.sessions for part in parts),
        bytes=sum(part.bytes for part in parts),
        first_date=min(filter(None, (part.first_date for part in parts)), default=None),
        last_date=max(filter(None, (part.last_date for part in parts)), default=None),
    )


def projects(listings: Iterable[Listing], atlas: Atlas, time_zone: str) -> list[Project]:
    """The most recently active first."""
    groups: defaultdict[KnownProject, list[Listing]] = defaultdict(list)
    tops: defaultdict[KnownProject, set[str]] = defaultdict(set)
    for item in listings:
        if item.status == "session":
            location = atlas.locations[item.place]
            groups[location.project].append(item)
            tops[location.project].add(location.tree.top)
    found = [
        Project(
            path=project.path,
            name=project.name,
            folders=sorted(map(atlas.spellings.of, filter(None, tops[project]))),
            sessions_by_harness=counts(group),
            **dict(totals(group, time_zone)),
        )
        for project, group in sorted(groups.items(), key=lambda each: each[0].path)
    ]
    return sorted(found, key=lambda project: project.last_date or "", reverse=True)


def foreign(listings: Iterable[Listing]) -> dict[str, int]:
    """How many files each harness has that minerd does not read."""
    return dict(Counter(item.reason for item in listings if item.status == FOREIGN))


def problems(listings: Iterable[Listing]) -> list[Problem]:
    found = []
    for item in listings:
        if item.status == "unsupported":
            found.append(Problem(path=item.source, reason=f"{item.reason} is not supported"))
        elif item.status == FOREIGN:
            continue
        elif item.reason:
            found.append(Problem(path=item.source, reason=item.reason))
        else:
            damage = orjson.loads(item.damage)
            found += (Problem(path=item.source, line=line, reason=why) for line, why in damage)
    return found
