"""Statistics agree with selection, even about what the first release stored."""

from pathlib import PureWindowsPath

import orjson
import pytest

from minerd.catalog.projects.decisions import join
from minerd.catalog.selection import places_of
from minerd.stats.cycle import stored_key
from minerd.stats.names import prefix_of
from minerd.stats.projects import StoredProjects, repositories_seen
from support.history import Session

SHOP = "/Users/ann/src/shop"


def ran(tallied, folder, *, deleted=False, seen_in=None):
    """With `deleted`, only the store knows of the session. With `seen_in`, its folder is stored as
    the first release did when it found a repository."""
    number = len(list(tallied.folder.glob("history/*")))
    tallied.add(Session(folder, f"2026-03-{number + 1:02}T12:00Z").turn("go"), f"{number}.jsonl")
    if deleted:
        tallied.listings.popitem()
    if seen_in:
        whole = map(prefix_of, (folder, seen_in))
        within = {stored_key(p[: n + 1]) for p in whole for n, c in enumerate(p) if c == "/"}
        row = stored_key(seen_in), PureWindowsPath(seen_in).name, orjson.dumps([*within]).decode()
        with tallied.file.open() as db:
            update = "UPDATE folders SET project = ?, name = ?, within = ? WHERE key = ?"
            db.execute(update, (*row, stored_key(folder)))


def rows(tallied):
    return {row["project"]: row["responseCycles"] for row in tallied.part("projects")}


def folders(tallied, typed):
    atlas = tallied.known.atlas(places_of(tallied.listings.values()), [typed])
    with tallied.file.open() as db:
        return len(StoredProjects(db, atlas).folders_of(typed, typed))


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize(
    "other",
    [
        f"{SHOP}/api/v1",
        f"{SHOP}/.claude/worktrees/2",
        f"{SHOP}-worktrees/fix",
        "/Users/ann/.codex/worktrees/7c1e/shop",
        "/Users/ann/conductor/workspaces/shop/oslo",
    ],
)
def test_a_worktree_counts_for_its_repository(tallied, other, deleted):
    ran(tallied, SHOP)
    ran(tallied, other, deleted=deleted)

    assert rows(tallied) == {"shop": 2}
    assert folders(tallied, SHOP) == folders(tallied, "shop") == 2


def test_the_users_own_worktrees_are_one_project_with_every_file_gone(tallied, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")
    for folder in ("src/shop", ".codex/worktrees/1/shop", ".codex/worktrees/2/shop"):
        ran(tallied, f"/home/ann/{folder}", deleted=True)

    assert rows(tallied) == {"shop": 3}


def test_a_deleted_session_of_the_repository_goes_with_its_worktrees(tallied):
    ran(tallied, SHOP, deleted=True)
    ran(tallied, "/Users/ann/.codex/worktrees/7c1e/shop")

    assert rows(tallied) == {"shop": 2}


@pytest.mark.parametrize("deleted", [0, 1, 2])
def test_a_drive_letters_case_makes_no_second_project(tallied, deleted):
    ran(tallied, "C:\\work\\shop", deleted=deleted > 1)
    ran(tallied, "c:\\work\\shop", deleted=deleted > 0)

    assert rows(tallied) == {"shop": 2}


def test_namesakes_never_share_a_name(tallied):
    for number, owner in enumerate(["acme", "ann", "bob", "eve"]):
        ran(tallied, f"/srv/{owner}/api", deleted=number > 1)

    assert rows(tallied) == {"acme/api": 1, "ann/api": 1, "api": 1, "api [2]": 1}
    assert folders(tallied, "api [2]") == folders(tallied, "/srv/bob") == 1


@pytest.mark.parametrize("deleted", [False, True])
def test_what_the_first_release_saw_on_disk_is_not_lost(tallied, deleted):
    def witness(folders):
        with tallied.file.open() as db:
            return repositories_seen(db, folders)

    tallied.known.witness = witness
    ran(tallied, SHOP)
    ran(tallied, "/tmp/2", deleted=deleted, seen_in=SHOP)

    assert rows(tallied) == {"shop": 2}


def test_a_join_applies_to_what_is_stored(tallied):
    ran(tallied, SHOP)
    ran(tallied, "/old/store")
    atlas = tallied.known.atlas(places_of(tallied.listings.values()))
    tallied.listings.clear()

    tallied.known.decide(lambda decisions: join(decisions, atlas, SHOP, "/old/store"))

    assert rows(tallied) == {"shop": 2}
