"""Keeps the atlas level with the sessions, the disk and the user's decisions."""

import copy
import os
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.base.logs import error_fields, log
from minerd.base.settings import SettingsFile
from minerd.catalog.projects.atlas import Atlas
from minerd.catalog.projects.looking import Look
from minerd.catalog.projects.memory import Decisions, Evidence, MemoryFile
from minerd.catalog.projects.paths import key_of
from minerd.catalog.projects.place import Place
from minerd.catalog.projects.sink import PlaceSink
from minerd_protocol._places import Places
from minerd_protocol.errors import MinerError

# Given folders, it returns for some of them the repository that they were once seen to be in.
Witness = Callable[[Collection[str]], Mapping[str, str]]


class KnownProjects:
    """As a consumer it looks at a session's folder when the session is written, which is while a
    worktree still exists. Its plain methods block."""

    name = "projects"

    def __init__(self, places: Places, settings: SettingsFile | None = None) -> None:
        self._evidence = MemoryFile(
            Path(places.state, "folders.json"),
            Evidence,
            "Restore it from a backup. Or delete it, and minerd forgets which repository each "
            "removed worktree belonged to.",
        )
        self._decisions = MemoryFile(
            Path(places.state, "projects.json"),
            Decisions,
            "Restore it from a backup, or delete it and join and rename your projects again.",
        )
        self.witness: Witness = lambda _: {}
        self._lock = threading.RLock()
        self._is_unsaved = False
        self._atlas: Atlas | None = None
        self._made_from: tuple[Evidence, Decisions, set[str]] | None = None

    async def sink(self) -> PlaceSink | None:
        def make() -> PlaceSink:
            with self._lock:
                return PlaceSink(self._evidence.read().epoch)

        with suppress(MinerError, OSError):  # The next query about projects reports it.
            return await run_sync(make)
        return None

    async def receive(self, result: Mapping[Place, int]) -> bool:
        return await run_sync(self.note, result)

    def failed(self, error: MinerError) -> None:
        log.warning("projects.failed", **error_fields(error))

    def note(self, places: Mapping[Place, int]) -> bool:
        """Returns whether they are safely stored."""
        with self._lock, suppress(MinerError, OSError):
            self._learn(self._evidence.read(), places, _folders_of(places))
            return not self._is_unsaved
        return False

    def atlas(self, places: Mapping[Place, int] | None = None, typed: Iterable[str] = ()) -> Atlas:
        """It covers these places and typed folders, besides all that are remembered."""
        places = places or {}
        with self._lock:
            evidence, decisions = self._evidence.read(), self._decisions.read()
            folders = {
                *_folders_of({*places, *(place for place, _ in evidence.places)}),
                *evidence.checkouts,
                *decisions.joined.values(),
                *map(key_of, typed),
            }
            present = self._learn(evidence, places, folders).present
            if self._atlas is None or self._made_from != (evidence, decisions, present):
                self._hear_witness(evidence)
                # An atlas is used outside the lock. The lists in the evidence never change.
                kept = Evidence(
                    evidence.epoch, evidence.places, dict(evidence.checkouts), dict(evidence.links)
                )
                self._atlas = Atlas(kept, decisions, present, os.path.realpath(Path.home()))
                self._made_from = kept, decisions, present
            return self._atlas

    def decide(self, change: Callable[[Decisions], None]) -> None:
        with self._lock:
            decisions = copy.deepcopy(self._decisions.read())
            change(decisions)
            self._decisions.write(decisions)

    def _learn(self, evidence: Evidence, places: Mapping[Place, int], folders: set[str]) -> Look:
        look = Look()
        for folder in folders:
            look.at(folder)
        self._is_unsaved |= evidence.add_places(places) | evidence.add_look(look)
        self._save(evidence)
        return look

    def _hear_witness(self, evidence: Evidence) -> None:
        times = {place.folder: time for place, time in evidence.places}
        mains = self.witness({*times, *evidence.checkouts})
        self._is_unsaved |= evidence.add_places(
            {Place(f, "", main): times[f] for f, main in mains.items() if f in times}
        )
        self._save(evidence)

    def _save(self, evidence: Evidence) -> None:
        """A full disk costs no answer. The next look tries again."""
        if self._is_unsaved:
            try:
                self._evidence.write(evidence)
                self._is_unsaved = False
            except OSError as error:
                log.warning("projects.unsaved", errno=error.errno)


def _folders_of(places: Iterable[Place]) -> set[str]:
    return {key_of(path) for place in places for path in (place.folder, place.main) if path}
