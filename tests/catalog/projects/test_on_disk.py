"""What was once seen on disk stays known."""

import os
import shutil

import pytest

from minerd_protocol.errors import BadConfig
from support.repository import git


def test_a_project_includes_its_worktrees_whichever_is_named(world, tmp_path):
    shop = world.repository("shop", worktrees=["hotfix"])
    world.ran(shop, tmp_path / "hotfix/api", tmp_path / "hotfix")

    assert world.selects(shop) == world.selects(tmp_path / "hotfix") == ([0, 1, 2], 0)
    assert world.selects(shop / "api") == ([1], 0)


def test_a_removed_worktree_is_remembered(world, tmp_path):
    shop = world.repository("shop", worktrees=["2", "3"])
    world.ran(tmp_path / "2").atlas()
    for name in "23":
        git(shop, "worktree", "remove", tmp_path / name)
    world.ran(tmp_path / "3/api")

    assert world.names() == ["shop", "shop"]
    assert world.left_without(shop) == []


def test_a_deleted_worktree_counts_while_git_remembers_it(world, tmp_path):
    shop = world.repository("shop", worktrees=["hotfix"])
    shutil.rmtree(tmp_path / "hotfix")

    assert world.ran(tmp_path / "hotfix").selects(shop) == ([0], 0)


def test_a_recorded_address_finds_the_clone_on_disk(world):
    shop = world.repository("store", "acme/shop")

    assert world.ran("/gone/7 acme/shop").left_without(shop) == []
    assert world.names() == ["store"]


def test_links_count_in_both_directions_and_after_they_are_gone(world, tmp_path):
    shop = world.repository("shop")
    (link := tmp_path / "link").symlink_to(shop)
    (tmp_path / "loop").symlink_to("loop")
    world.ran(shop, link / "api", tmp_path / "loop/x")

    assert world.selects(link) == ([0, 1], 0)
    link.unlink()
    assert world.selects(shop) == ([0, 1], 0)


def test_a_link_that_led_to_an_excluded_project_is_excluded(world, tmp_path):
    shop, blog = world.repository("shop"), world.repository("blog")
    (link := tmp_path / "current").symlink_to(shop)
    world.ran(link).atlas()
    link.unlink()
    link.symlink_to(blog)

    assert world.left_without(shop) == []


def test_a_moved_repository_is_recognised(world, tmp_path):
    world.ran(shop := world.repository("shop")).atlas()
    shop.rename(tmp_path / "store")

    assert world.selects(tmp_path / "store") == ([0], 0)
    assert [project.path for project in world.listed()] == [str(tmp_path / "store")]


def test_a_renamed_remote_leaves_one_project(world):
    shop = world.repository("shop", "acme/shop")
    world.ran(f"{shop} acme/shop", "/gone/1 acme/shop").atlas()
    git(shop, "remote", "set-url", "origin", "https://example.invalid/acme/store")

    assert world.ran(f"{shop} acme/store").names() == ["shop"] * 3


def test_copies_of_a_template_stay_apart(world):
    for name in ("shop", "blog"):
        world.ran(top := world.repository(name, "acme/starter")).atlas()
        git(top, "remote", "set-url", "origin", f"https://example.invalid/acme/{name}")

    assert world.names() == ["shop", "blog"]


def test_a_repository_in_anothers_old_folder_does_not_inherit_its_worktrees(world, tmp_path):
    top = world.repository("app", "acme/shop", ["fix"])
    world.ran(tmp_path / "fix").atlas()
    shutil.rmtree(top)
    shutil.rmtree(tmp_path / "fix")
    world.ran(world.repository("app", "acme/blog"))

    assert world.names() == ["shop", "blog"]
    assert world.selects(top) == ([1], 1)


def test_a_worktrees_folder_that_served_two_repositories_is_excluded_with_either(world, tmp_path):
    shop = world.repository("shop", worktrees=["fix"])
    world.ran(tmp_path / "fix").atlas()
    git(shop, "worktree", "remove", tmp_path / "fix")
    blog = world.repository("blog", worktrees=["fix"])
    world.ran(shop, blog)

    assert (world.left_without(shop), world.left_without(blog)) == ([2], [1])


def test_namesakes_and_neighbours_on_disk_are_in_no_doubt(world):
    one, *others = map(world.repository, ("a/shop", "b/shop", "a/shop-api"))
    world.ran(one, *others)

    assert world.names() == ["a/shop", "b/shop", "shop-api"]
    assert world.left_without(one) == [1, 2]


def test_a_fork_is_its_own_project_and_is_excluded_with_its_upstream(world):
    fork, upstream = world.repository("a/shop", "ann/shop"), world.repository("b/shop", "acme/shop")
    git(fork, "remote", "add", "upstream", "https://example.invalid/acme/shop")
    world.ran(fork, upstream)

    assert world.selects(fork) == ([0], 1)
    assert world.left_without(upstream) == []


def test_a_submodule_is_a_project_of_its_own(world):
    shop, pay = world.repository("shop", "acme/shop"), world.repository("pay")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", pay, "lib/pay")
    world.ran(shop / "lib", shop / "lib/pay/src")

    assert world.names() == ["shop", "pay"]
    assert world.selects(shop) == ([0, 1], 0)


@pytest.mark.parametrize("bare", ["shop.git", "shop/.bare"])
def test_the_worktrees_of_a_bare_repository_are_one_project(world, tmp_path, bare):
    git(tmp_path, "clone", "--bare", world.repository("seed"), bare)
    for name in ("main", "fix"):
        git(tmp_path / bare, "worktree", "add", "--detach", tmp_path / name)

    assert world.ran(tmp_path / "main", tmp_path / "fix").names() == ["shop", "shop"]


def test_a_home_folder_under_version_control_does_not_swallow_its_projects(world):
    home = world.repository("home", "ann/dotfiles")

    assert world.ran(f"{home}/a ann/dotfiles", f"{home}/b ann/dotfiles").names() == ["a", "b"]


def test_odd_files_in_gits_place_cost_no_answer(world, tmp_path):
    shop = world.repository("shop")
    (shop / ".git/config").write_bytes(b"\xff[remote\n= \n")
    for name in ("pipe", "empty"):
        (tmp_path / name).mkdir()
    os.mkfifo(tmp_path / "pipe/.git")
    (tmp_path / "empty/.git").touch()
    world.ran(shop / "api", tmp_path / "pipe", tmp_path / "empty", "", "/", "a\0b", "/a\0b/c")

    assert world.names() == ["shop", "pipe", "empty", "(unknown)", "/", "a\0b", "c"]


def test_no_password_is_remembered(world, tmp_path):
    shop = world.repository("shop")
    git(shop, "remote", "add", "origin", "https://ann:hunter2@example.invalid/acme/shop")
    world.ran(f"{shop} https://hunter2@example.invalid/acme/shop").atlas()

    assert b"hunter2" not in (tmp_path / "minerd/state/folders.json").read_bytes()


def test_a_damaged_memory_is_refused_and_left_as_it_is(world, tmp_path):
    world.ran("/srv/shop").atlas()
    (file := tmp_path / "minerd/state/folders.json").write_text("{")

    with pytest.raises(BadConfig, match=r"folders\.json"):
        world.left_without("/srv/shop")
    assert file.read_text() == "{"
