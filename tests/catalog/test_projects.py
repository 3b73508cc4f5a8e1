import shutil
import subprocess

import pytest

from minerd.catalog.projects import Folders, main_folder


@pytest.fixture
def shop(tmp_path):
    """A repository with a worktree `hotfix` beside it."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    shop = tmp_path / "shop"
    (shop / "api").mkdir(parents=True)
    git = ["git", "-C", shop, "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    for command in ("init", "commit --allow-empty -m start", "worktree add ../hotfix"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    return shop


@pytest.mark.parametrize(
    ("project", "folder", "included"),
    [
        ("/dev/shop", "/dev/shop", True),
        ("/dev/shop/", "/dev/shop/api", True),
        ("/dev/shop", "/dev/shop-api", False),
        ("/dev/shop/api", "/dev/shop", False),
        ("C:/work/shop", "C:\\work\\shop\\api", True),
    ],
)
def test_a_project_includes_its_subfolders_and_nothing_else(project, folder, included):
    assert (folder in Folders([project])) == included


def test_a_project_includes_its_worktrees_whichever_is_named(shop, tmp_path):
    assert f"{tmp_path}/hotfix/api" in Folders([str(shop)])
    assert str(shop) in Folders([f"{tmp_path}/hotfix"])


def test_a_subfolder_includes_only_its_counterpart_in_a_worktree(shop, tmp_path):
    api = Folders([f"{shop}/api"])

    assert f"{tmp_path}/hotfix/api" in api
    assert f"{tmp_path}/hotfix" not in api


def test_a_deleted_worktree_counts_for_as_long_as_git_remembers_it(shop, tmp_path):
    shutil.rmtree(tmp_path / "hotfix")

    assert f"{tmp_path}/hotfix" in Folders([str(shop)])


def test_a_project_may_be_named_through_a_link(shop, tmp_path):
    (tmp_path / "link").symlink_to(shop)

    assert str(shop) in Folders([f"{tmp_path}/link"])


def test_sessions_are_listed_under_the_main_worktree(shop, tmp_path):
    assert main_folder(f"{tmp_path}/hotfix/api", tmp_path) == str(shop)


def test_a_home_folder_under_version_control_does_not_swallow_its_projects(shop):
    assert main_folder(f"{shop}/api", home=shop) == f"{shop}/api"
