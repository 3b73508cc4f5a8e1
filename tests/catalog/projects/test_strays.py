"""A removed worktree in no known layout, which recorded no repository and was never seen."""

import pytest

from minerd.catalog import selection as selecting
from minerd.catalog.scan import scan
from minerd_protocol.selection import Selection
from support.harnesses import ClaudeCode, Codex
from support.repository import git

SHOP, STRAY, BLOG = "/Users/ann/src/shop", "/Users/ann/src/calm", "/Users/ann/src/blog"


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("options", "recorded"), [([], ""), (["-b", "fix/calm"], ""), (["-b", "tax"], "tax")]
)
def test_the_branch_that_it_left_behind_tells(world, options, recorded, packed):
    shop, stray = world.repository("shop"), world.folder / "calm"
    git(shop, "worktree", "add", *options, stray)
    git(shop, "worktree", "remove", stray)
    if packed:
        git(shop, "pack-refs", "--all")
    world.ran(shop).ran(stray, branch=recorded).ran(world.folder / "blog", branch="main")

    assert world.left_without(shop) == [2]
    assert world.selects(shop) == ([0], 1)


@pytest.mark.parametrize(
    "command",
    ["git worktree add ../calm origin/main && ls", 'git worktree add --detach "$HOME/src/calm/"'],
)
@pytest.mark.parametrize("harness", [ClaudeCode, Codex])
def test_the_command_that_added_it_tells(world, harness, command):
    file = harness(cwd=SHOP).human("Go").bash(command).write(world.folder / "s.jsonl")
    world.listings.append(scan(str(file), None, 1 << 20))
    world.ran(STRAY).ran(BLOG, branch="main")

    assert world.left_without(SHOP) == [2]


def test_a_branch_that_the_project_was_on_too_tells(world):
    world.ran(SHOP, STRAY, branch="fix/tax").ran(SHOP, BLOG, branch="main")

    assert world.left_without(SHOP) == [3]


@pytest.mark.parametrize("harness", [ClaudeCode, Codex])
def test_a_folder_named_after_its_branch_is_excluded_with_any_project(world, harness):
    session = harness(cwd=STRAY).turn("Go")
    for record in session.records:
        record["gitBranch"] = "calm"
        record.get("payload", {})["git"] = {"branch": "calm"}
    world.ran(SHOP, BLOG)
    world.listings.append(scan(str(session.write(world.folder / "s.jsonl")), None, 1 << 20))

    assert world.left_without(SHOP) == [1]
    assert world.selects(SHOP) == ([0], 0)


def test_a_name_that_stands_above_the_project_too_tells_nothing(world):
    world.ran("/Users/ann/acme/acme", "/Users/ann/acme/blog")

    assert world.left_without("/Users/ann/acme/acme") == [1]


@pytest.mark.parametrize("word", ["shop", "Shop", "shop/"])
def test_a_bare_name_excludes_every_project_that_is_called_so(world, word):
    world.ran(world.repository("work/shop", "acme/shop"), world.repository("store", "ann/shop"))
    world.ran(world.repository("oss/shop"), world.repository("blog"))
    typed = Selection(all_projects=True, exclude_projects=[word])
    absolute = typed.model_copy(update={"exclude_projects": [str(world.folder / "cwd/shop")]})

    paths = selecting.with_names_resolved(typed, absolute, world.atlas()).exclude_projects

    assert world.left_without(*paths) == [3]
    assert not world.choose(excluded=paths).unmatched
