import copy
from pathlib import Path

from minerd_protocol._places import Places
from support.gists import pi_export, refilled
from support.history import Session
from support.home import findings


def add(client, id):
    return client.share_import(share_id=client.share_load(source=id).share_id)


def corrected(cwd):
    session = Session(cwd).turn(f"Release {cwd}", "Tagged and pushed.")
    return session.turn("you forgot to update the changelog again")


def test_an_import_can_be_mined_and_counts_once_however_it_arrives(user, github, page, client):
    session = corrected("/home/them/it's theirs")
    id = github.publish(refilled(page, session))
    cycles = user.json("stats", "--range", "all")["responseCycles"]
    said = user.miner("share", id, "--import").stdout
    assert "miner mine --project '/home/them/it'\"'\"'s theirs'" in said
    again = user.json("share", session.write(user.path / "same.jsonl"), "--import")
    assert (again["outcome"], again["path"] in said) == ("present", True)
    imports = Places(user.env).imports
    assert imports in [source.path for source in client.source_list().sources]
    run = user.json("mine", "--project", again["project"], "--yes")
    assert run["coverage"]["sessions"] == 1
    (finding,) = findings(run["path"])
    assert (finding["occurrences"], finding["evidence"][0]["source"]) == (1, again["path"])
    assert Path(again["path"]).parent == Path(imports)
    assert user.json("stats", "--range", "all")["responseCycles"] == cycles


def test_pis_export_of_a_format_1_session_in_ones_own_history_is_not_added(
    user, github, client, tmp_path
):
    session = corrected("/home/dev/own")
    del session.records[0]["version"]
    for record in session.records[1:]:
        del record["id"], record["parentId"]
    own = user.add(session)
    result = add(client, github.publish(pi_export(session.encode(), tmp_path)))
    assert (result.outcome, result.path) == ("present", str(own))


def test_a_later_share_replaces_the_shorter_import_but_no_namesake(github, page, client):
    session = corrected("/home/them/growing")
    first = add(client, github.publish(refilled(page, session)))
    longer = copy.deepcopy(session).turn("And one more thing")
    updated = add(client, github.publish(refilled(page, longer)))
    assert (updated.outcome, updated.path) == ("updated", first.path)
    namesake = Session(id=first.session_id).turn("Something else entirely")
    assert add(client, github.publish(refilled(page, namesake))).path != first.path
    assert "And one more thing" in Path(first.path).read_text()


def test_a_format_from_the_future_is_printed_but_not_imported(user):
    path = Session(version=99).turn("Hello").write(user.path / "future.jsonl")
    assert user.json("share", path, "--header")["version"] == 99
    assert "format 99 is not supported" in user.refusal("share", path, "--import")["message"]


def test_a_share_that_was_only_looked_at_is_no_history(home, release):
    home.miner("share", release.write(home.path / "theirs.jsonl"), "--header")
    home.miner("sources", "add", home.minerd / "cache")
    assert home.json("stats", "--range", "all")["llmCalls"] == 0
