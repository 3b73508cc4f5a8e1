import json
from datetime import datetime
from pathlib import Path

import pytest

from minerd.cut.secrets.redact import placeholders, redact
from minerd_client.demo import write_history


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "not" / "there" / "yet"
    write_history(folder)
    return folder


@pytest.fixture(scope="module")
def sessions(folder):
    return {
        path: [json.loads(line) for line in path.read_bytes().splitlines()]
        for path in sorted(folder.glob("*/*.jsonl"))
    }


def messages(sessions, role):
    entries = (entry for records in sessions.values() for entry in records)
    return [entry["message"] for entry in entries if entry.get("message", {}).get("role") == role]


def tool_calls(answers):
    return [part for answer in answers for part in answer["content"] if part["type"] == "toolCall"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_the_history_is_the_same_every_time(folder, tmp_path):
    write_history(tmp_path)
    write_history(tmp_path)

    assert contents(tmp_path) == contents(folder)


def test_the_folder_and_every_session_say_that_they_are_synthetic(folder, sessions):
    assert "synthetic" in (folder / "README.txt").read_text()
    for header, *entries in sessions.values():
        assert header["synthetic"] is True
        assert any("synthetic" in entry.get("name", "") for entry in entries)


def test_files_are_named_and_placed_as_pi_does_it(sessions):
    for path, (header, *_) in sessions.items():
        assert (header["type"], header["version"]) == ("session", 3)
        assert path.parent.name == f"--home-dev-{Path(header['cwd']).name}--"
        assert path.name.endswith(f"Z_{header['id']}.jsonl")


def test_it_covers_six_weeks_three_projects_and_two_models(sessions):
    headers = [records[0] for records in sessions.values()]
    weeks = {datetime.fromisoformat(header["timestamp"]).isocalendar().week for header in headers}

    assert 20 <= len(headers) <= 25
    assert len(weeks) == 6
    assert len({header["cwd"] for header in headers}) == 3
    assert len({answer["model"] for answer in messages(sessions, "assistant")}) == 2


def test_every_entry_follows_its_parent(sessions):
    for _, *entries in sessions.values():
        times = {None: ""}
        for entry in entries:
            assert entry["id"] not in times
            assert times[entry["parentId"]] <= entry["timestamp"]
            times[entry["id"]] = entry["timestamp"]


def test_every_tool_call_has_its_result(sessions):
    calls = [call["id"] for call in tool_calls(messages(sessions, "assistant"))]

    assert calls == [result["toolCallId"] for result in messages(sessions, "toolResult")]


def test_only_answers_that_were_completed_cost_money(sessions):
    costs = {}
    for answer in messages(sessions, "assistant"):
        costs.setdefault(answer["stopReason"], set()).add(answer["usage"]["cost"]["total"] > 0)

    assert costs == {"stop": {True}, "toolUse": {True}, "error": {False}, "aborted": {False}}


def test_the_fork_begins_with_a_copy_of_its_parent(folder, sessions):
    [(header, *entries)] = [fork for fork in sessions.values() if "parentSession" in fork[0]]
    _, *copied = sessions[folder.joinpath(*Path(header["parentSession"]).parts[-2:])]

    assert entries[: len(copied)] == copied
    assert len(entries) > len(copied)


def test_there_is_one_abandoned_branch_one_compaction_and_one_skill_use(sessions):
    parents = [[entry["parentId"] for entry in records[1:]] for records in sessions.values()]
    kinds = [entry["type"] for records in sessions.values() for entry in records]
    prompts = [prompt["content"][0]["text"] for prompt in messages(sessions, "user")]

    assert sum(len(ids) - len(set(ids)) for ids in parents) == 1
    assert kinds.count("compaction") == 1
    assert sum(prompt.startswith('<skill name="') for prompt in prompts) == 1


def test_the_npm_mistake_recurs_and_then_stops(sessions):
    days = {
        datetime.fromisoformat(records[0]["timestamp"]).date().isoformat()
        for path, records in sessions.items()
        for call in tool_calls(messages({path: records}, "assistant"))
        if call["arguments"].get("command", "").startswith("npm ")
    }

    assert len(days) >= 4
    assert max(days) < "2026-11"


def test_redaction_finds_exactly_one_secret(sessions):
    found = {found for path in sessions for found in placeholders(redact(path.read_text()))}

    assert [placeholder.split(":")[1] for placeholder in found] == ["github"]
