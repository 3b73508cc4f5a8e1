"""A session that only the archive has is read as it was before its harness deleted it."""

import base64
import json
import shutil
from dataclasses import replace

import pytest

from minerd.catalog.archived import moves
from minerd.catalog.scan import scan
from minerd.harnesses.compressed import zstd
from support.archive import add_claude, copy_of, folder_of, held, sessions
from support.harnesses import ClaudeCode, Codex
from support.history import Session
from support.home import confirmed, findings


def add_everything(home):
    """Each harness, each way to store a session, and sessions that only their place explains."""
    home.add_corrections()
    parent = Session(id="parent").turn("Look into the flaky checkout test")
    home.add(parent, "named.jsonl")
    home.add(Session(id="child").turn("you forgot to update the changelog again"), "named/a.jsonl")
    home.add(parent.fork(parentSession="named.jsonl").turn("Go on with the checkout test"))
    header, *entries = Session(id="exported").turn("Export the checkout report").records
    data = base64.b64encode(json.dumps({"header": header, "entries": entries}).encode()).decode()
    page = f'<!DOCTYPE html>\n<script id="session-data" type="application/json">{data}</script>'
    (home.source / "export.html").write_text(page)
    transcript = add_claude(home, "you forgot to update the changelog again")
    transcript.write_bytes(transcript.read_bytes() + b'{"torn\n{"still being writ')
    subagent = ClaudeCode(sessionId=transcript.stem, isSidechain=True).turn("Find the checkout")
    subagent.write(transcript.with_suffix("") / "subagents/agent-1.jsonl")
    rollout = Codex().turn("you forgot to update the changelog again")
    packed = rollout.write(home.path / ".codex/archived_sessions/rollout.jsonl.zst")
    packed.write_bytes(zstd().compress(rollout.encode()))


def delete_history(home):
    for name in (".pi", ".claude", ".codex"):
        shutil.rmtree(home.path / name, ignore_errors=True)


def snippets(run):
    return {path.parent.name: path.read_text() for path in run.glob("plan/*/snippet.md")}


def what_is_seen(home, client):
    everything = {"allProjects": True}
    run = home.mine("--detail", "full")
    assert client.run_verify(run=str(run)).problems == []
    hits = client.session_search(query="checkout", selection=everything).hits
    assert hits
    return {
        "coverage": client.run_preview(selection=everything).model_dump(exclude={"sources"}),
        "projects": client.project_list().projects,
        "snippets": snippets(run),
        "findings": findings(run),
        "hits": hits,
        "cycles": client.stats_query(range="all").response_cycles,
    }


def test_everything_goes_on_as_before_without_the_sources_the_catalog_and_the_statistics(
    home, client
):
    add_everything(home)
    before = what_is_seen(home, client)
    assert before["coverage"]["sessions"] == client.archive_on(confirmed=True).sessions == 10
    assert client.run_preview(selection={"allProjects": True}).sessions == 10
    delete_history(home)
    home.miner("daemon", "stop")
    shutil.rmtree(home.minerd / "cache")
    (home.minerd / "state/stats.sqlite").unlink()
    assert what_is_seen(home, client) == before
    assert client.archive_status().only_archived == 10
    quote = before["findings"][0]["evidence"][0]
    assert quote["quote"] in home.miner("session", f"{quote['source']}:{quote['line']}").stdout
    excluded = {"allProjects": True, "excludeSessions": ["week-0"]}
    assert client.run_preview(selection=excluded).excluded == 1


def test_a_repeat_misses_no_session_and_can_be_compared(home, client):
    home.add_corrections(4)
    first = home.mine()
    client.archive_on(confirmed=True)
    delete_history(home)
    home.add(Session(start="2026-05-04T12:00:00Z").turn("Release version 2.0"))
    again = home.json("again", first, "--yes")["path"]
    assert findings(again)[0]["sessions"] == findings(first)[0]["sessions"] == 4
    assert "are gone" not in home.miner("show", again).stdout
    compared = home.json("compare", again, "--at", "2026-03-12")["findings"][0]
    assert compared["before"] > compared["after"] > 0


@pytest.mark.parametrize("change", ["deleted", "restored"])
def test_the_cut_is_made_if_an_original_goes_or_comes_back_after_confirmation(home, client, change):
    home.add_corrections()
    client.archive_on(confirmed=True)
    backup = shutil.copytree(home.source, home.path / "backup")
    if change == "restored":
        delete_history(home)
    run = confirmed(client, analyst="signals")
    delete_history(home) if change == "deleted" else shutil.copytree(backup, home.source)
    client.run_prepare(run=run.run_id)
    assert client.run_watch(run=run.run_id).state == "completed"
    assert findings(run.path)[0]["sessions"] == sessions(client) == 3


def test_a_run_whose_session_went_before_its_end_was_copied_resumes_with_the_copy(home, client):
    session = Session().turn("one")
    path = home.add(session)
    client.archive_on(confirmed=True)
    home.add(session.turn("two"))
    run = confirmed(client, analyst="signals")
    path.unlink()
    client.run_prepare(run=run.run_id)
    assert "was deleted" in client.run_watch(run=run.run_id).failure.message
    assert home.json("resume", run.run_id, "--yes")["state"] == "completed"


@pytest.mark.skipif(not shutil.which("zstdcat"), reason="zstd is not installed")
def test_showing_an_archived_session_gives_the_command_that_puts_it_back(home, client):
    path = home.add(Session().turn("one"), "it's here/a.jsonl")
    whole = path.read_bytes()
    client.archive_on(confirmed=True)
    delete_history(home)
    note = home.json("session", path)["resume"]["note"]
    assert home.spawn("sh", "-c", note.partition("put it back: ")[2]).wait() == 0
    assert (path.read_bytes(), client.archive_status().only_archived) == (whole, 0)


def test_a_file_that_a_crash_emptied_is_read_from_its_copy(home, client):
    path = home.add(Session().turn("a private matter"))
    client.archive_on(confirmed=True)
    whole = path.read_bytes()
    path.write_bytes(b"")
    assert client.archive_sync().only_archived == 1
    assert held(home, path) == whole
    assert "a private matter" in snippets(home.mine())["T0001"]


@pytest.mark.parametrize("packed", [False, True], ids=["codex-archive", "packed"])
def test_a_moved_session_counts_once_and_ends_up_with_one_copy(home, client, packed):
    rollout = Codex().turn("one")
    old = rollout.write(home.path / ".codex/sessions/2026/rollout-1.jsonl")
    client.archive_on(confirmed=True)
    if packed:
        (new := old.with_suffix(".jsonl.zst")).write_bytes(zstd().compress(rollout.encode()))
        old.unlink()
    else:
        (home.path / ".codex/archived_sessions").mkdir()
        new = old.rename(home.path / ".codex/archived_sessions" / old.name)
    assert (sessions(client), client.archive_status().only_archived) == (1, 0)
    assert client.archive_sync().sessions == 1
    assert (held(home, old), held(home, new)) == (None, rollout.encode())
    shutil.rmtree(new.parent)
    assert sessions(client) == 1


def test_a_fork_or_a_twin_is_not_taken_for_the_deleted_session(home, client):
    session = Session().turn("one")
    first, _ = home.add(session, "a.jsonl"), home.add(session, "b.jsonl")
    home.add(session.turn("two"), "c.jsonl")
    client.archive_on(confirmed=True)
    first.unlink()
    assert (client.archive_sync().only_archived, sessions(client)) == (1, 3)


def test_a_session_that_is_deleted_during_a_sync_is_not_taken_for_moved(tmp_path):
    """Its copy would be removed as the older of two."""
    session = Session().turn("one")
    twins = [scan(str(session.write(tmp_path / f"{name}/a.jsonl")), None, 1 << 20) for name in "ab"]
    archived = [replace(item, archived_from=str(tmp_path)) for item in twins]
    assert moves(archived[:1], twins) == {twins[0].path: twins[1]}
    assert moves(archived, twins) == {}


def test_a_copy_belongs_to_the_source_that_it_came_from(home, client):
    work = {"CLAUDE_CONFIG_DIR": str(home.path / "work")}
    path = add_claude(home, config="work")
    home.miner("archive", "on", "--yes", env=work)
    path.unlink()
    assert home.json("preview", "--all-projects", env=work)["sessions"] == 1
    assert "1 only in the archive" in home.miner("sources", env=work).stdout
    assert sessions(client) == 0


def test_a_source_that_holds_the_archive_finds_no_session_in_it(home, client):
    home.add(Session().turn("one"))
    client.source_add(path=str(home.path))
    client.archive_on(confirmed=True)
    assert (client.archive_sync().copied, sessions(client)) == (0, 1)
    assert len(list(folder_of(home).rglob("*.zst"))) == 1


def test_workers_find_the_archive_of_a_relative_home(home):
    relative = {"MINERD_HOME": home.minerd.name}
    path = home.add(Session().turn("one"))
    home.miner("archive", "on", "--yes", env=relative)
    path.unlink()
    assert copy_of(home, path).exists()
    assert home.json("preview", "--all-projects", env=relative)["sessions"] == 1
