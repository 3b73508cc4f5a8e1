"""History of a harness that minerd does not read is named, and is in nobody's way."""

import json

from support.agent_programs import write

SAID = {"role": "user", "content": [{"type": "text", "text": "hello"}]}
THREAD = "T-0199aaaa-bbbb-7ccc-8ddd-eeeeffff0000"


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def test_sources_and_the_coverage_name_it_and_a_run_goes_ahead(home):
    home.add_corrections(2)
    message = {"type": "message", "id": "m", "timestamp": "2026-03-02T12:00:00Z", "message": SAID}
    write(
        home.source / "a.jsonl", lines({"type": "session_start", "id": "s", "title": "x"}, message)
    )
    write(home.source / "b.jsonl", lines({"role": "user", "message": {"content": SAID["content"]}}))
    write(
        home.source / f"{THREAD}.json",
        json.dumps({"v": 9, "id": THREAD, "messages": [SAID]}, indent=2),
    )
    write(home.source / "notes.json", {"id": "T-1"})
    (home.path / ".factory/sessions").mkdir(parents=True)

    source = home.json("sources")["sources"][0]
    assert source["notRead"] == {"Droid": 1, "Cursor": 1, "Amp": 1}
    assert (source["sessions"], source["otherFiles"], source["problems"]) == (2, 1, [])
    said = home.miner("sources").stdout
    assert "1 file of Droid" in said
    assert f"{home.path}/.factory/sessions is Droid's history, which minerd does not read." in said
    assert "which minerd does not read" in home.miner("preview", "--all-projects").stdout
    run = home.json("mine", "--all-projects", "--yes")
    assert (run["state"], run["coverage"]["damaged"]["files"]) == ("completed", 0)
    assert home.json("verify", "last")["problems"] == []
