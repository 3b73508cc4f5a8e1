"""`miner share` and the library, through a real daemon."""

import json
import stat

import pytest

from minerd_client import AsyncClient
from minerd_client.shares import read_session, read_session_async
from minerd_protocol._wording.formats import printable
from support.gists import SILENCE, refilled
from support.history import Session
from support.home import BIN, is_running
from support.waiting import wait_for


def test_a_link_prints_the_whole_session_or_one_part(user, github, page, release):
    link = f"https://pi.dev/session/#{github.publish(page)}"
    header, *entries = release.records
    whole = {"header": header, "entries": entries, "leafId": release.leaf}
    printed = json.loads(user.miner("share", link).stdout)
    assert list(printed.items()) == [*whole.items(), ("systemPrompt", None), ("tools", [])]
    lines = user.miner("share", link, "--entries").stdout
    assert lines.encode() == release.encode().partition(b"\n")[2]
    assert user.json("share", link, "--entries") == entries
    assert json.loads(user.miner("share", link, "--header").stdout) == header
    lacking = user.miner("share", link, "--system")
    assert (lacking.stdout, "records no system prompt" in lacking.stderr) == ("", True)


def test_nothing_that_a_terminal_obeys_is_printed_and_the_json_stays_equal(user):
    hostile = "\x1b]0;title\x07 \x9b2J \x7f \u202e \u2028 \U000e0041 \ud83d é"
    session = Session(cwd=hostile).message("system", content=hostile).human(hostile)
    path = session.write(user.path / "hostile.jsonl")
    whole, header, prompt = (
        user.miner("share", path, *flag).stdout for flag in ([], ["--header"], ["--system"])
    )
    assert [printable(text) for text in (whole, header, prompt)] == [whole, header, prompt]
    assert [json.loads(header), *json.loads(whole)["entries"]] == session.records
    assert json.loads(whole)["systemPrompt"] == hostile


@pytest.mark.anyio
async def test_an_entry_over_the_request_limit_comes_whole_and_head_ends_it_quietly(
    user, github, page
):
    session = Session().human("Read it").bash("cat big", 'é"' + "x" * 20_000_000)
    id = github.publish(refilled(page, session))
    lines = user.miner("share", id, "--entries").stdout.splitlines()
    assert list(map(json.loads, lines)) == session.records[1:]
    async with AsyncClient(environment=user.env) as client:
        shared = await client.share_load(source=id)
        assert (await read_session_async(client, shared.share_id))["entries"] == session.records[1:]
    head = user.spawn(BIN / "miner", "share", id, "--entries")
    assert json.loads(head.stdout.readline()) == session.records[1]
    head.stdout.close()
    assert (head.stderr.read(), head.wait()) == ("", 0)
    github.raw.answers.clear()


def test_a_download_is_cached_privately_until_it_is_asked_for_afresh(user, github, page, client):
    id = github.publish(page)
    github.api.requests.clear()
    first = client.share_load(source=id)
    github.publish(refilled(page, Session(id="edited")), id=id)
    assert client.share_load(source=id) == first.model_copy(update={"cached": True})
    fresh = user.json("share", id, "--header", "--no-cache", env={"GITHUB_TOKEN": "the-callers"})
    assert fresh["id"] == "edited"
    assert [token for _, token in github.api.requests] == [None, "Bearer the-callers"]
    assert read_session(client, client.share_load(source=id).share_id)["header"] == fresh
    assert read_session(client, first.share_id)["header"]["id"] == "release"
    kept = [path for path in (user.minerd / "cache").rglob("*") if not path.is_symlink()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in kept} == {0o600, 0o700}
    log = (user.minerd / "state/minerd.log").read_text()
    assert [secret for secret in (id, "the-callers") if secret in log] == []


def test_refusals_name_their_cause_and_usage_errors_come_before_any_request(user, github):
    github.api.requests.clear()
    assert (
        "cannot be combined" in user.miner("share", "abcd", "--tools", "--import", status=2).stderr
    )
    assert "--human-summary" in user.miner("share", "abcd", "--model", "m", status=2).stderr
    assert "in quotes" in user.miner("share", status=2).stderr
    assert github.api.requests == []
    assert user.refusal("share", github.publish(b"<p>"))["kind"] == "bad-share-data"
    assert "not a regular file" in user.refusal("share", user.path)["message"]
    with open(user.path / "huge.html", "wb") as sparse:
        sparse.truncate(257 << 20)
    assert "max_share_bytes" in user.refusal("share", "huge.html")["message"]


def test_a_damaged_file_is_printed_with_a_warning_and_left_as_it_was(user, release):
    path = user.path / "torn.jsonl"
    path.write_bytes(torn := release.encode()[:-30])
    done = user.miner("share", "torn.jsonl", "--entries")
    assert list(map(json.loads, done.stdout.splitlines())) == release.records[1:-1]
    assert f"{path}:{len(release.records)}: not a whole JSON record" in done.stderr
    assert path.read_bytes() == torn


def test_a_download_ends_with_its_client(home, github):
    """In a home of its own, whose workers are the daemon's children."""
    id = github.answer(SILENCE)
    waiting = home.spawn(BIN / "miner", "share", id, env={"MINERD_GITHUB_API": github.api.url})
    wait_for(lambda: (f"/gists/{id}", None) in github.api.requests)
    workers = home.daemon().children()
    assert workers
    waiting.kill()
    wait_for(lambda: not any(map(is_running, workers)))
