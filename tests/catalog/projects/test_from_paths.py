"""History from another machine: none of its folders exists."""

import pytest

from minerd.catalog.projects.files import path_in_project
from minerd.catalog.projects.place import address_of

SHOP = "/Users/ann/src/shop"
CODEX = "/Users/ann/.codex/worktrees"


@pytest.mark.parametrize("inside", ["", "/api"])
@pytest.mark.parametrize(
    "worktree",
    [
        f"{SHOP}/.worktrees/fix",
        f"{SHOP}/.claude/worktrees/2",
        f"{SHOP}/.claude/worktrees/2/.claude/worktrees/3",
        f"{SHOP}/.conductor/oslo",
        f"{SHOP}/worktrees/fix",
        f"{SHOP}.worktrees/fix",
        f"{SHOP}-worktrees/fix",
        f"{SHOP}__worktrees/fix",
        f"{SHOP}-wt/fix",
        f"{CODEX}/7c1e/shop",
        f"{CODEX}/7c1e/shop/.worktrees/fix",
        "/Users/ann/conductor/workspaces/shop/oslo",
        "/Users/ann/.cursor/worktrees/shop/x7k",
        "/Users/ann/.cursor/worktrees/shop__WSL__Ubuntu_/x7k",
        "/Users/ann/.superset/worktrees/shop/fix",
        "/Users/ann/.claude-worktrees/shop/calm-otter",
        "/Users/ann/.worktrees/shop/fix",
        "/Users/ann/src/worktrees/shop/fix",
        "/var/tmp/vibe-kanban/worktrees/0a1b-fix-cart/shop",
    ],
)
def test_a_worktree_is_known_by_its_place(world, worktree, inside):
    world.ran(worktree + inside, SHOP, "/Users/ann/src/blog")

    assert world.names() == ["shop", "shop", "blog"]
    assert world.selects(SHOP) == ([0, 1], 0)
    assert world.selects(worktree) == ([0, 1], 0)
    assert world.left_without(SHOP) == [2]
    assert {project.path for project in world.listed()} == {SHOP, "/Users/ann/src/blog"}


@pytest.mark.parametrize(
    ("worktrees", "path"),
    [
        (f"{CODEX}/{{}}/shop", f"{CODEX}/1/shop"),
        (f"{SHOP}/.worktrees/{{}}", SHOP),
        ("/Users/ann/conductor/workspaces/shop/{}", "/Users/ann/conductor/workspaces/shop"),
        (f"{SHOP}.git/{{}}", f"{SHOP}.git"),
    ],
)
def test_worktrees_alone_make_a_project_with_the_repositorys_name(world, worktrees, path):
    (project,) = world.ran(worktrees.format(1), worktrees.format(2)).listed()

    assert (project.name, project.path) == ("shop", path)
    assert world.selects(path) == ([0, 1], 0)


def test_an_address_joins_folders_of_any_name_and_their_subfolders(world):
    world.ran(f"{SHOP}/api acme/shop", "/tmp/2 git@example.invalid:Acme/shop", "/tmp/2/web", SHOP)

    assert world.names() == ["shop"] * 4
    assert world.left_without(SHOP) == []


def test_a_folder_that_may_be_a_worktree_does_not_name_the_project(world):
    assert world.ran("/tmp/2 acme/shop").names() == ["shop"]


def test_worktrees_with_an_address_go_to_the_only_folder_of_their_name(world):
    assert world.ran(SHOP, f"{CODEX}/1/shop acme/shop").selects(SHOP) == ([0, 1], 0)


def test_a_worktrees_name_finds_the_top_above_sessions_in_subfolders(world):
    world.ran(f"{SHOP}/cart", f"{SHOP}/pay", f"{CODEX}/1/shop")

    assert [(each.path, each.sessions) for each in world.listed()] == [(SHOP, 3)]


def test_a_repository_may_have_a_name_that_others_give_to_a_folder_of_projects(world):
    assert world.ran("/workspace", "/workspace/.claude/worktrees/2").names() == ["workspace"] * 2


def test_a_main_worktree_that_a_session_names_counts(world):
    world.ran("/tmp/fix", "/tmp/fix/api", SHOP).listings[0].main = SHOP

    assert world.names() == ["shop"] * 3


def test_one_worktree_of_a_nameless_store_speaks_for_the_others(world):
    store = "/Users/ann/.local/share/opencode/worktree/6f72e1"
    world.ran(f"{store}/calm acme/shop", f"{store}/brave", f"{SHOP} acme/shop")

    assert world.names() == ["shop"] * 3


@pytest.mark.parametrize(
    "spelling",
    [
        "git@example.invalid:acme/shop.git",
        "ssh://git@ssh.example.invalid:443/acme/shop",
        "https://ann:p@ss/w#rd@Example.invalid/Acme/Shop.git/",
        "https://example.invalid/acme/shop?token=hunter2",
    ],
)
def test_spellings_of_an_address_are_one_and_keep_no_password(spelling):
    assert address_of(spelling) == address_of("https://example.invalid/acme/shop")


@pytest.mark.parametrize("remote", ["", "origin", "https://example.invalid/..git", "https://a:b@c"])
def test_what_names_no_repository_is_no_address(remote):
    assert address_of(remote) == ""


def test_windows_paths_ignore_case_and_the_kind_of_slash(world):
    world.ran("c:\\Work\\Shop", "C:\\Work\\Shop\\api", "C:/work/shop", "\\\\?\\C:\\Work\\Shop")
    world.ran("C:\\Users\\Ann\\.codex\\worktrees\\1\\Shop")

    assert [(each.name, each.path) for each in world.listed()] == [("Shop", "C:\\Work\\Shop")]
    assert world.left_without("c:/work/shop") == []
    assert world.selects("C:\\Work\\Shop\\API") == ([1], 0)


def test_two_repositories_of_one_name_stay_apart_under_two_names(world):
    world.ran("/srv/work/api acme/api", "/srv/oss/api ann/api")
    world.ran(f"{CODEX}/1/api acme/api", f"{CODEX}/2/api ann/api", f"{CODEX}/3/api")

    assert world.names() == ["work/api", "oss/api", "work/api", "oss/api", "api"]
    assert world.selects("/srv/work/api") == ([0, 2], 1)
    assert world.left_without("/srv/work/api") == [1, 3]


def test_a_repository_that_changed_owner_and_folder_stays_one(world):
    world.ran("/srv/store old/shop", "/srv/shop old/shop", "/srv/shop new/shop", "/srv/shop")

    assert world.names() == ["shop"] * 4


def test_a_folder_that_held_two_repositories_does_not_join_them(world):
    world.ran("/box acme/shop", "/box acme/blog", "/box acme/shop", "/box")
    world.ran(f"{SHOP} acme/shop", f"{CODEX}/1/blog acme/blog")

    assert world.names() == ["shop", "blog", "shop", "blog", "shop", "blog"]
    assert world.selects(SHOP) == ([0, 2, 4], 1)
    assert world.left_without(SHOP) == [1, 5]


def test_a_repository_that_lost_its_only_folder_can_still_be_named(world):
    world.ran("/box acme/shop", "/box acme/blog")

    assert [(p.name, p.path) for p in world.listed()] == [("blog", "/box"), ("shop", "/box#shop")]
    assert world.selects("/box#shop") == ([0], 0)
    assert world.selects("/box") == ([0, 1], 0)


def test_a_scratch_folder_does_not_join_namesakes(world):
    world.ran("/a/api acme/api", "/b/api ann/api", "/tmp/api acme/api", "/tmp/api ann/api")

    assert world.names() == ["a/api", "b/api", "a/api", "b/api"]


@pytest.mark.parametrize("parent", ["/Users/ann", "/Users/ann/Projects", "/srv/clients"])
def test_a_session_above_several_projects_does_not_swallow_them(world, parent):
    world.ran(parent, f"{parent}/shop", f"{parent}/blog", f"{CODEX}/1/shop")

    assert world.names()[1:] == ["shop", "blog", "shop"]
    assert world.selects(parent) == ([0, 1, 2, 3], 0)


def test_the_address_of_a_home_folder_joins_nothing(world):
    world.ran(*(f"/Users/ann{each} ann/dotfiles" for each in ("", "/notes", "/taxes")))

    assert world.names() == ["ann", "notes", "taxes"]


def test_a_nested_repository_is_its_own_project_and_is_excluded_with_the_outer(world):
    world.ran(f"{SHOP} acme/shop", f"{SHOP}/vendor/pay/src acme/pay")
    world.ran(f"{CODEX}/1/shop/vendor/pay acme/pay", f"{CODEX}/2/pay acme/pay")

    assert world.names() == ["shop", "pay", "pay", "pay"]
    assert world.left_without(SHOP) == []
    assert world.left_without(f"{SHOP}/vendor/pay") == [0]


def test_a_subfolder_stands_for_itself_in_every_worktree(world):
    world.ran(SHOP, f"{SHOP}/api", f"{CODEX}/1/shop/api/v1", f"{CODEX}/1/shop", f"{SHOP}/apis")
    world.ran(f"{SHOP}/.worktrees/feat/cart/api")

    assert world.selects(f"{SHOP}/api") == ([1, 2], 1)
    assert world.left_without(f"{SHOP}/api") == [0, 3, 4]


@pytest.mark.parametrize(
    "doubtful",
    [
        f"{SHOP}.fix-cart",
        f"{SHOP}-hotfix/api",
        "/home/ann/shop",
        f"{SHOP}2",
        "/tmp/shop-review",
        "/Users/ann/src/wt-Shop",
        "/Users/ann/branches/shop/fix",
        "/Users/ann/worktrees/fix/api",
        "/Users/ann/worktrees/fix/shop",
        "/Users/ann/worktrees/shop-fix/cart",
        "/Users/ann/worktrees/example.invalid/acme/shop/fix",
        "/Users/ann/.paseo/worktrees/1k7zq0xw/calm",
        "/Users/ann/.tool/worktrees/3f9a2c1e/calm",
        "/srv/mirror git@work-alias:acme/shop",
        "/Users/ann/.local/share/opencode/worktree/6f72e1/calm",
        "/Users/ann/.claude-squad/worktrees/ann/fix_18c8af42232fea3a",
        "/var/tmp/vibe-kanban/worktrees/0a1b-fix-cart",
    ],
)
def test_in_doubt_a_session_is_offered_and_not_selected_but_is_excluded(world, doubtful):
    world.ran(f"{SHOP} acme/shop", doubtful, f"{SHOP}-docs acme/docs", f"{SHOP}ping")
    (offered,) = world.choose([SHOP]).may_belong

    assert world.selects(SHOP) == ([0], 1)
    assert world.selects(SHOP, offered)[0] == [0, 1]
    assert world.left_without(SHOP) == [2, 3]
    assert world.choose(excluded=[SHOP]).excluded_in_doubt == {offered: 1}


def test_a_worktree_of_another_repository_is_not_in_doubt(world):
    shelf = "/Users/ann/worktrees"
    world.ran(SHOP, "/Users/ann/src/blog", f"{shelf}/blog/shop-link", f"{shelf}/shopping/fix")

    assert world.left_without(SHOP) == [1, 2, 3]


def test_a_folder_without_sessions_still_excludes_worktrees_of_its_name(world):
    world.ran(f"{CODEX}/1/shop acme/shop", f"{CODEX}/1/blog")

    assert world.left_without(SHOP) == [1]
    assert world.selects(SHOP) == ([], 1)
    assert world.choose(excluded=[SHOP, "/srv/sop"]).unmatched == ["/srv/sop"]


@pytest.mark.parametrize(
    ("target", "folder", "inside", "file"),
    [
        (f"{CODEX}/1/shop/api/a.py", f"{CODEX}/1/shop", "", "api/a.py"),
        ("./a.py", f"{CODEX}/1/shop/api", "api", "api/a.py"),
        (f"{SHOP}/api/a.py", "/tmp/fix", "", "api/a.py"),
        (".claude/worktrees/2/api/a.py", SHOP, "", "api/a.py"),
        (f"{CODEX}/2/shop/api/a.py", SHOP, "", "api/a.py"),
        ("c:\\Fix\\api\\A.py", "C:\\Fix", "", "api/A.py"),
        ("/etc/hosts", SHOP, "", "/etc/hosts"),
    ],
)
def test_a_file_has_one_name_in_every_worktree(target, folder, inside, file):
    assert path_in_project(target, SHOP, folder, inside) == file
