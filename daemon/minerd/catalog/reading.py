"""One pass over an open session, which fills its listing and feeds the consumers."""

import pickle
from array import array
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from minerd.catalog.consumer import Follower, JobSinks
from minerd.catalog.imports import pack_imported
from minerd.catalog.listing import Listing
from minerd.catalog.projects.place import address_of
from minerd.catalog.projects.strays import pack_added
from minerd.catalog.templates import pack_prompt
from minerd.harnesses.digest import BLOCK_BYTES
from minerd.harnesses.imported import Imported
from minerd.harnesses.session import Session
from minerd_protocol import PROMPT_MARK

_DAMAGE_LISTED = 100
_PROMPTS = ("human", "prompt")
# Resuming a file reads its last block again, so a smaller session has nothing to gain.
_RESUMABLE_BYTES = BLOCK_BYTES


class _ResumeState(NamedTuple):
    session: Any
    # A consumer that passed the session over has None. One that cannot resume is missing.
    consumers: dict[str, Any]


def read_whole(session: Session, path: str, key: str, stamp: str, sinks: JobSinks) -> Listing:
    listing = _begin(session, path, key, stamp)
    state = _read(session, listing, _Following(sinks, dict.fromkeys(sinks.working)))
    return _with_state(listing, sinks.epochs, state)


def read_again(session: Session, earlier: Listing, stamp: str, sinks: JobSinks) -> Listing | None:
    """Does only the work that `earlier` leaves. None, or any exception, calls for `read_whole`."""
    epochs = orjson.loads(earlier.epochs)
    behind = [name for name, epoch in sinks.epochs.items() if epochs.get(name) != epoch]
    old: _ResumeState | None = pickle.loads(earlier.resume_state) if earlier.resume_state else None
    if earlier.stamp == stamp:  # The session is unchanged, so only those behind need to see it.
        listing = _begin(session, earlier.path, earlier.key, stamp)
        state = _read(session, listing, _Following(sinks, dict.fromkeys(behind)))
        if listing.snapshot != earlier.snapshot:
            return None
        if old and state:
            state.consumers.update({n: s for n, s in old.consumers.items() if n not in behind})
        return _with_state(listing, epochs | sinks.epochs, state)
    if behind or not old or not old.consumers.keys() >= sinks.working.keys():
        return None
    if earlier.identity != session.identity or not session.resume(old.session):
        return None
    listing = replace(earlier, stamp=stamp)
    passed_over = {name: None for name in sinks.working if old.consumers[name] is None}
    resuming = {name: old.consumers[name] for name in sinks.working if name not in passed_over}
    if state := _read(session, listing, _Following(sinks, resuming)):
        state.consumers.update(passed_over)
    return _with_state(listing, sinks.epochs, state)


def _begin(session: Session, path: str, key: str, stamp: str) -> Listing:
    header = session.header
    return Listing(
        path,
        "unsupported" if header.unsupported else "session",
        reason=header.unsupported or "",
        key=key,
        harness=header.harness,
        session_id=header.session_id,
        project=header.project,
        address=address_of(header.repository),
        main=header.main_worktree,
        branch=header.branch,
        header_time=header.time,
        started_by=header.started_by,
        parent=header.parent,
        stamp=stamp,
    )


def _with_state(listing: Listing, epochs: Mapping[str, str], state: _ResumeState | None) -> Listing:
    listing.epochs = orjson.dumps(epochs)
    listing.resume_state = pickle.dumps(state) if state else b""
    return listing


def _read(session: Session, listing: Listing, following: "_Following") -> _ResumeState | None:
    """Adds the session's entries to those that the listing has."""
    starts, fingerprints = array("q", listing.cycle_starts), array("Q", listing.fingerprints)
    damage, long_prompts = orjson.loads(listing.damage), bytearray(listing.long_prompts)
    imported = bytearray(listing.imported)
    following.begin(session, listing)
    for entry in session.entries(fingerprints=True):
        for name, follower in following.followers:
            try:
                follower.add(entry)
            except Exception as exception:
                following.drop(name, exception)
        fingerprints.append(entry.fingerprint)
        if entry.kind == "damaged":
            listing.damaged += 1
            if len(damage) < _DAMAGE_LISTED:
                damage.append((entry.line, entry.text))
        elif entry.kind == "bookkeeping" or entry.kind == "system":
            continue
        elif not starts or starts[-1] != entry.cycle_start:
            starts.append(entry.cycle_start)
        if type(entry) is Imported:
            imported += pack_imported(entry)
        if entry.kind == "human":
            listing.prompts += 1
            long_prompts += pack_prompt(entry)
        elif entry.calls:
            listing.added += pack_added(entry.calls)
        if entry.cycle == 1 and entry.kind in _PROMPTS and entry.text.startswith(PROMPT_MARK):
            listing.status = "own"
    snapshot = session.snapshot()
    listing.identity, listing.length = snapshot.identity, snapshot.length
    listing.digest, listing.end = snapshot.digest, snapshot.end
    listing.entries = len(fingerprints)
    listing.damage = orjson.dumps(damage)
    listing.abandoned = orjson.dumps(orjson.loads(listing.abandoned) + session.abandoned())
    listing.cycle_starts, listing.fingerprints = starts.tobytes(), fingerprints.tobytes()
    listing.long_prompts, listing.imported = bytes(long_prompts), bytes(imported)
    own_state = session.resume_state() if listing.length > _RESUMABLE_BYTES else None
    states = following.finish(listing, resumable=own_state is not None)
    return None if own_state is None else _ResumeState(own_state, states)


class _Following:
    """The followers of one read. It keeps a consumer's failure from passing for the session's."""

    def __init__(self, sinks: JobSinks, resume_states: dict[str, Any]) -> None:
        self._sinks = sinks
        self._resume_states = resume_states
        self.followers: list[tuple[str, Follower]] = []

    def begin(self, session: Session, listing: Listing) -> None:
        if listing.status != "session":
            return
        for name, state in self._resume_states.items():
            try:
                follower = self._sinks.working[name].follow(listing.source, session.header, state)
                self.followers += [(name, follower)] if follower else []
            except Exception as exception:
                self.drop(name, exception)

    def finish(self, listing: Listing, *, resumable: bool) -> dict[str, Any]:
        states = dict.fromkeys(self._resume_states)
        for name, follower in self.followers if listing.status == "session" else ():
            try:
                states[name] = follower.finish(listing, resumable=resumable)
            except Exception as exception:
                self.drop(name, exception)
            if states[name] is None:
                del states[name]
        return states

    def drop(self, name: str, exception: Exception) -> None:
        # A resume state may be what is at fault, and a lack of memory is the session's doing.
        if self._resume_states[name] is not None or isinstance(exception, MemoryError):
            raise exception
        self._sinks.drop(name, exception)
        self.followers = [each for each in self.followers if each[0] != name]
