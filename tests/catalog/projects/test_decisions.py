import pytest

from minerd.catalog.projects.decisions import join, rename, reset, split
from minerd.catalog.selection import with_names_resolved
from minerd_protocol.errors import InvalidParams
from minerd_protocol.selection import Selection

CODEX = "/Users/ann/.codex/worktrees"


def test_a_moved_folder_is_joined_with_its_subfolders_and_worktrees(world):
    store = world.repository("store")
    world.ran("/old/shop/api", "/old/shop/.worktrees/fix", f"{CODEX}/1/shop", store)

    world.decide(join, store, "/old/shop")

    assert [(each.path, each.sessions) for each in world.listed()] == [(str(store), 4)]
    assert world.selects(store / "api") == ([0], 0)
    world.decide(reset, "/old/shop")
    assert world.names() == ["shop", "shop", "shop", "store"]


def test_a_join_overrules_addresses_and_can_be_turned_round(world):
    world.ran("/srv/a acme/a", "/srv/b acme/b", "/tmp/c acme/b")

    world.decide(join, "/srv/a", "/srv/b")
    assert world.names() == ["a"] * 3
    world.decide(join, "/srv/b", "/srv/a")
    assert world.names() == ["b"] * 3
    world.decide(reset, "/srv/b")
    assert world.names() == ["a", "b", "b"]


def test_a_folder_of_worktrees_is_joined_as_a_whole(world):
    store = "/var/tmp/vibe-kanban/worktrees"
    world.ran("/srv/shop", f"{store}/1-a", f"{store}/2-b")

    world.decide(join, "/srv/shop", store)

    assert world.names() == ["shop"] * 3


def test_a_repository_that_lost_its_folder_is_joined_and_renamed(world):
    world.ran("/box acme/shop", "/box acme/store")

    world.decide(rename, "/box#shop", name="old")
    assert world.names() == ["old", "store"]
    world.decide(join, "/box", "/box#shop")
    assert len(world.listed()) == 1


@pytest.mark.parametrize(
    "other", ["/srv/shop-api", "/tmp/shop acme/shop", f"{CODEX}/1/shop", "/old/shop"]
)
def test_a_split_ends_a_doubt_or_a_wrong_join(world, other):
    world.ran("/srv/shop acme/shop", other)

    world.decide(split, other.split()[0])

    assert len(set(world.names())) == 2
    assert (world.selects("/srv/shop"), world.left_without("/srv/shop")) == (([0], 0), [1])
    world.decide(reset, other.split()[0])
    assert world.left_without("/srv/shop") == []


def test_a_given_name_is_kept_from_a_later_namesake(world):
    world.ran("/srv/shop", "/srv/shop/.worktrees/fix")

    world.decide(rename, "/srv/shop/.worktrees/fix", name=" store ")

    assert world.ran("/opt/x/store").names() == ["store", "store", "x/store"]
    world.decide(reset, "/srv/shop")
    assert world.names() == ["shop", "shop", "store"]


@pytest.mark.parametrize(
    ("change", "folders", "more", "message"),
    [
        (rename, ["/srv/shop"], {"name": "blog"}, "has the name"),
        (rename, ["/srv/shop"], {"name": ""}, "cannot be"),
        (rename, ["/srv/shop"], {"name": "a\x1b[2J"}, "cannot be"),
        (rename, ["/srv/sop"], {"name": "store"}, "no known project"),
        (join, ["/srv/shop", "/srv/blg"], {}, "No session ran"),
        (join, ["/srv/sop", "/srv/blog"], {}, "neither"),
        (join, ["/srv/shop", "/srv/shop"], {}, "the project to keep"),
        (join, ["/srv/shop", "/srv"], {}, "too general"),
        (reset, ["/srv/shop"], {}, "never joined"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(world, change, folders, more, message):
    world.ran("/srv/shop", "/srv/blog")

    with pytest.raises(InvalidParams, match=message):
        world.decide(change, *folders, **more)
    assert world.names() == ["shop", "blog"]


def test_a_name_that_several_projects_share_is_refused_with_their_names(world):
    atlas = world.ran("/work/api", "/oss/api").atlas("/here/api")
    typed, absolute = Selection(projects=["api"]), Selection(projects=["/here/api"])

    with pytest.raises(InvalidParams, match="Several projects") as refused:
        with_names_resolved(typed, absolute, atlas)

    assert refused.value.hint == "Name one of them: oss/api, work/api."
