"""Chooses what `archive.forget` removes, and removes it. All of it blocks."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import orjson

from minerd.archive.contents import Copy, all_copies
from minerd.archive.stored import ArchiveFolder, mark_of
from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.timeframe import resolve
from minerd.catalog import selection as selecting
from minerd.catalog.archived import is_gone, plain_name
from minerd.catalog.listing import Listing
from minerd.catalog.projects.known import KnownProjects
from minerd_protocol.archive import ArchiveForgetParams
from minerd_protocol.errors import InvalidParams, NoSessions
from minerd_protocol.selection import Selection

_SHORTEST_PART = 4


@dataclass
class Chosen:
    copies: list[Copy]
    sessions: list[Listing]  # One for each path. Those that wait for their first copy are too.
    marks: set[str]
    straddling: int  # They match but for a part that lies outside the timeframe.
    may_belong: Counter[str]
    on_disk: int
    only_archived: int

    @property
    def id(self) -> str:
        parts = sorted(copy.file for copy in self.copies), sorted(self.marks)
        return disk.digest(orjson.dumps(parts))[:16]


def check(params: ArchiveForgetParams) -> None:
    narrowed = (
        params.projects or params.sessions or params.harnesses or params.since or params.until
    )
    if params.all and narrowed:
        raise InvalidParams("Everything was named along with a part.", "Give one of the two.")
    if not (params.all or narrowed or params.earlier_versions):
        hint = "Give --project, --session, --harness, --since or --until, or else --all."
        raise InvalidParams("Nothing says what to forget.", hint)
    if not all(map(str.strip, [*params.projects, *params.sessions])):
        raise InvalidParams("A project or a session is empty.", "Name it, or leave the option out.")
    selecting.check_harnesses(params.harnesses)


def choose(
    params: ArchiveForgetParams,
    caller: Caller,
    folder: ArchiveFolder,
    known: KnownProjects,
    listings: Sequence[Listing],
    waiting: Sequence[Listing],
) -> Chosen:
    """`waiting` are due to be copied. They would otherwise turn up a moment later."""
    frame = resolve(params.since, params.until, caller.time_zone, datetime.now(UTC))
    # An unset variable in a script must not widen what is removed.
    if (params.since is not None and not frame.start) or (
        params.until is not None and not frame.end
    ):
        raise InvalidParams(
            "--since or --until names no time.", "Give one, or leave the option out."
        )
    listed = {item.source: _as_file(item) for item in listings if item.harness}
    waiting = list(map(_as_file, waiting))
    copies = [_as_listed(copy, listed.get(copy.session.path)) for copy in all_copies(folder)]
    if params.earlier_versions:
        copies, waiting = [copy for copy in copies if copy.is_earlier], []
    candidates = [*(copy.session for copy in copies), *waiting]
    may_belong: Counter[str] = Counter()
    if params.sessions:
        candidates = _named(candidates, params.sessions, caller)
    if params.projects:
        candidates, may_belong = _in_projects(candidates, params.projects, caller, known, listings)
    if params.harnesses:
        candidates = [item for item in candidates if item.harness in params.harnesses]
    straddling: set[str] = set()
    if frame.start or frame.end:
        window = selecting.window_of(frame)
        inside = {id(item): [time in window for time in _times(item)] for item in candidates}
        touched = [item for item in candidates if any(inside[id(item)])]
        candidates = [item for item in touched if all(inside[id(item)])]
        straddling = {item.path for item in touched} - {item.path for item in candidates}
    picked = set(map(id, candidates))
    current = [c.session for c in copies if id(c.session) in picked and not c.is_earlier]
    current += (item for item in waiting if id(item) in picked)
    # A session takes its earlier versions with it, and those too damaged to say whose they are.
    whole = {(item.path, id_) for item in current for id_ in (item.session_id, "")}
    on_disk = {item.path for item in current if not is_gone(item.path)}
    # A session that was moved may have a copy under its old path too.
    living = {mark_of(item) for item in listed.values() if not item.archived}
    moved = {item.path for item in current if mark_of(item) in living} - on_disk
    counted = {mark_of(item) for item in current if item.path in on_disk}
    twice = {item.path for item in current if item.path in moved and mark_of(item) in counted}
    return Chosen(
        [
            copy
            for copy in copies
            if id(copy.session) in picked or (copy.session.path, copy.session.session_id) in whole
        ],
        list({item.path: item for item in candidates if item.path not in twice}.values()),
        {mark_of(item) for item in current if item.harness},
        len(straddling),
        may_belong,
        len(on_disk),
        len({item.path for item in current} - on_disk - moved),
    )


def remove(chosen: Chosen, folder: ArchiveFolder) -> None:
    """The marks are stored first, so that no crash lets a session come back."""
    folder.sweep()
    marks = folder.forgotten() | chosen.marks
    with suppress(OSError):  # On a full disk, removing the copies makes room for them.
        folder.set_forgotten(marks)
    for copy in chosen.copies:
        folder.remove(copy.file)
    if folder.forgotten() != marks:
        folder.set_forgotten(marks)
    # A crash may have left a part of an earlier version.
    for below, _, names in os.walk(folder.earlier):
        for name in names:
            if name.endswith(disk.TEMPORARY_SUFFIX):
                folder.remove(os.path.join(below, name))
    disk.flush_tree(folder.path)


def lost(chosen: Chosen) -> list[str]:
    """The sessions of which nothing will be left."""
    paths = (copy.session.path for copy in chosen.copies if not copy.is_earlier)
    return list(filter(is_gone, paths))


def _as_file(item: Listing) -> Listing:
    """As its copy has it."""
    return replace(item, path=item.source, key="") if item.key else item


def _as_listed(copy: Copy, listing: Listing | None) -> Copy:
    """The catalog knows more than a label: every cycle, and the worktrees that were made."""
    is_same = listing and copy.session.session_id in ("", listing.session_id)
    if not listing or not is_same or copy.is_earlier:
        return copy
    starts = listing.cycle_starts + copy.session.cycle_starts
    return copy._replace(session=replace(listing, cycle_starts=starts))


def _times(item: Listing) -> list[int]:
    return list(filter(None, item.starts if item.cycle_starts else [item.header_time]))


def _named(candidates: list[Listing], references: Sequence[str], caller: Caller) -> list[Listing]:
    paths: set[str] = set()
    for reference in map(str.strip, references):
        if not (found := _matching(candidates, reference, caller)):
            hint = "`miner sessions` lists the sessions, and `miner archive status` the totals."
            raise NoSessions(f"The archive has no session {reference}.", hint)
        if len({item.session_id for item in found}) > 1 and len({i.path for i in found}) > 1:
            raise InvalidParams(f"Several sessions go by {reference}.", "Give the whole id.")
        paths.update(item.path for item in found)
    marks = {mark_of(item) for item in candidates if item.path in paths and item.harness}
    paths.update(item.path for item in candidates if mark_of(item) in marks)  # It was moved.
    # Its subagents' sessions lie in a folder of its name, or name it.
    below = tuple(f"{os.path.splitext(path)[0]}/" for path in paths)
    ids = {item.session_id for item in candidates if item.path in paths} - {""}
    return [
        item
        for item in candidates
        if item.path in paths or item.path.startswith(below) or item.started_by in ids
    ]


def _matching(candidates: list[Listing], reference: str, caller: Caller) -> list[Listing]:
    path, wanted = os.path.realpath(caller.path(reference)), reference.lower()
    spellings = path, str(caller.path(reference))
    exact = [
        item
        for item in candidates
        if item.path in spellings
        or wanted in (item.session_id.lower(), plain_name(item.path).removesuffix(".jsonl").lower())
    ]
    if exact or len(wanted) < _SHORTEST_PART:
        return exact
    ids = ((item, item.session_id.lower()) for item in candidates)
    return [item for item, id_ in ids if id_.startswith(wanted) or id_.endswith(wanted)]


def _in_projects(
    candidates: list[Listing],
    typed: list[str],
    caller: Caller,
    known: KnownProjects,
    listings: Sequence[Listing],
) -> tuple[list[Listing], Counter[str]]:
    """As a run would select them."""
    everything, given = [*listings, *candidates], Selection(projects=typed)
    asked = selecting.absolute(given, caller)
    atlas = known.atlas(selecting.places_of(everything), asked.projects)
    selection = selecting.with_names_resolved(given, asked, atlas)
    always = resolve(None, None, caller.time_zone, datetime.now(UTC))
    chosen = selecting.choose(candidates, selection, always, [], atlas)
    return [*chosen.sessions, *chosen.unsupported], chosen.may_belong
