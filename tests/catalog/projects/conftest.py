from dataclasses import replace
from datetime import UTC, datetime

import pytest

from minerd.base.timeframe import resolve
from minerd.catalog import selection as selecting
from minerd.catalog.listing import Listing
from minerd.catalog.projects.known import KnownProjects
from minerd.catalog.projects.place import address_of
from minerd_protocol._places import Places
from minerd_protocol.selection import Selection
from support.repository import git


class World:
    """Sessions, repositories on disk, and a memory that each question opens afresh."""

    def __init__(self, folder):
        self.folder, self.listings = folder, []

    def known(self):
        return KnownProjects(Places({"MINERD_HOME": str(self.folder / "minerd")}))

    def ran(self, *places, **recorded):
        """Each is a folder, perhaps followed by a remote. They come in order of time."""
        for place in places:
            folder, _, remote = str(place).partition(" ")
            if remote and ":" not in remote:
                remote = f"https://example.invalid/{remote}.git"
            number = len(self.listings)
            listing = Listing(f"/history/{number}", "session", harness="pi", header_time=number)
            listing.project, listing.address = folder, address_of(remote)
            self.listings.append(replace(listing, **recorded))
        return self

    def repository(self, name, remote=None, worktrees=()):
        (top := self.folder / name).mkdir(parents=True)
        git(top, "init")
        git(top, "commit", "--allow-empty", "-m", "start")
        if remote:
            git(top, "remote", "add", "origin", f"git@example.invalid:{remote}.git")
        for worktree in worktrees:
            git(top, "worktree", "add", "--detach", self.folder / worktree)
        return top

    def atlas(self, *typed):
        return self.known().atlas(selecting.places_of(self.listings), map(str, typed))

    def listed(self):
        return selecting.projects(self.listings, self.atlas(), "UTC")

    def names(self):
        """Each session's project."""
        atlas = self.atlas()
        return [atlas.locations[item.place].project.name for item in self.listings]

    def choose(self, projects=(), excluded=()):
        selection = Selection(
            projects=list(map(str, projects)),
            all_projects=not projects,
            exclude_projects=list(map(str, excluded)),
        )
        frame = resolve(None, None, "UTC", datetime.now(UTC))
        atlas = self.atlas(*projects, *excluded)
        return selecting.choose(self.listings, selection, frame, (), atlas)

    def selects(self, *projects):
        """The numbers of the selected sessions, and how many more may belong."""
        chosen = self.choose(projects)
        return [item.header_time for item in chosen.sessions], chosen.may_belong.total()

    def left_without(self, *projects):
        return [item.header_time for item in self.choose(excluded=projects).sessions]

    def decide(self, change, *folders, **more):
        atlas = self.atlas(*folders)
        self.known().decide(lambda decisions: change(decisions, atlas, *map(str, folders), **more))


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return World(tmp_path)
