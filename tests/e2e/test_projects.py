"""A project is a repository, in every command."""

import shutil

from support.history import Session
from support.home import findings
from support.repository import commit, git
from support.waiting import wait_for


def test_a_worktree_that_came_and_went_between_two_queries_is_excluded(home):
    shop, worktree = home.path / "shop", home.path / "2"
    commit(shop, "app.py", "2026-03-01T00:00:00Z")
    home.add(Session("/srv/blog").turn("Hello"))
    home.miner("projects")
    home.miner("daemon", "restart")
    git(shop, "worktree", "add", "--detach", worktree)
    session = Session(str(worktree)).turn("Keep the recipe secret.")

    def is_noticed():
        home.add(session)  # The watch may not have begun at the first write.
        return str(worktree) in (home.minerd / "state/folders.json").read_text()

    wait_for(is_noticed)
    git(shop, "worktree", "remove", worktree)
    home.miner("daemon", "stop")
    shutil.rmtree(home.minerd / "cache")

    coverage = home.json("preview", "--all-projects", "--exclude-project", shop)

    assert (coverage["sessions"], coverage["excluded"]) == (1, 1)
    stored = home.json("stats", "projects", "--range", "all")["projects"]
    assert {row["project"] for row in stored} == {"shop", "blog"}


def test_findings_name_the_project_and_follow_a_join_and_a_rename(home):
    folders = ["/srv/shop/.worktrees/2", "/home/dev/.codex/worktrees/7c1e/shop", "/old/shop-v1"]
    for day, folder in enumerate(["/srv/shop", *folders], 1):
        session = Session(folder, f"2026-03-0{day}T12:00:00Z").human("Add the cart")
        missing = f"{folder}/docs/cart.md"
        error = f"ENOENT: no such file or directory, access '{missing}'"
        home.add(session.call("read", error, failed=True, path=missing).assistant("Done."))
    first = home.json("mine", "--project", "shop", "--yes")["path"]
    (finding,) = (f for f in findings(first) if f["kind"] == "tool-failure")
    assert "looking for `docs/cart.md` in shop," in finding["title"]
    assert {item["project"] for item in finding["evidence"]} == {"/srv/shop"}

    home.miner("projects", "join", "shop", "/old/shop-v1")
    assert "store" in home.miner("projects", "rename", "shop", "store").stdout
    second = home.json("again", first, "--yes")["path"]

    (finding,) = (f for f in findings(second) if f["kind"] == "tool-failure")
    assert ("in store," in finding["title"], finding["sessions"]) == (True, 4)
    assert finding["trend"] == "continuing"
    assert home.json("verify", first)["ok"]
    assert home.json("verify", second)["ok"]
    (row,) = home.json("stats", "projects", "--range", "all", "--project", "store")["projects"]
    assert (row["project"], row["responseCycles"]) == ("store", 4)
    with home.client() as client:
        client.project_reset(project="store")
        assert {each.name for each in client.project_list().projects} == {"shop", "shop-v1"}


def test_doubt_is_shown_with_the_way_to_settle_it(home):
    home.add_corrections(2)
    home.add_corrections(1, "/home/dev/shop.fix")
    chosen = "--project", "/home/dev/shop"

    shown = home.miner("mine", *chosen, status=2).stderr
    assert "1 more session may belong to this project" in shown
    assert "miner projects join /home/dev/shop /home/dev/shop.fix" in shown
    doubted = [{"path": "/home/dev/shop.fix", "sessions": 1}]
    assert home.json("preview", *chosen)["mayBelong"] == doubted
    without = "--all-projects", "--exclude-project", "shop"
    assert home.json("preview", *without)["excludedInDoubt"] == doubted

    given = "--workdir", home.workdir, "--name", "n", "--workers", 1, "--concurrency", 1
    terminal = home.terminal("mine", "Why?", *given, "--analyst", "signals", "--since", "2026")
    for question, answer in [
        ("Go ahead?", "change"),
        ("a folder or all", "1"),
        ("Add /home/dev/shop.fix?", "y"),
        ("Detail [", ""),
    ]:
        terminal.expect_exact(question)
        terminal.sendline(answer)
    terminal.expect(r"Sessions +3 ")
    terminal.close()

    home.miner("projects", "split", "/home/dev/shop.fix")
    assert home.json("preview", *without)["sessions"] == 1
