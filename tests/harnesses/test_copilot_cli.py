"""What Copilot CLI's recording does not show."""

import json
import pickle

from minerd.harnesses.file import open_session
from support.recordings import logs_of


def entries_of(tmp_path, *events):
    records = (
        {
            "type": kind,
            "data": data,
            "id": str(number),
            "timestamp": f"2026-03-02T12:00:{number:02}Z",
        }
        for number, (kind, data) in enumerate([("session.start", {"sessionId": "s"}), *events])
    )
    (path := tmp_path / "events.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in records))
    with open_session(str(path), 1 << 20) as session:
        return list(session.entries())


def answer(*calls, **more):
    requests = [{"toolCallId": name, "name": name, "arguments": given} for name, given in calls]
    return "assistant.message", {"content": "", "model": "m", "toolRequests": requests, **more}


def result(name, text):
    return "tool.execution_complete", {
        "toolCallId": name,
        "success": True,
        "result": {"content": text},
    }


def test_an_older_versions_totals_count_once_through_a_resume_and_are_spread_over_its_calls(
    tmp_path,
):
    def total(sent, output, read):
        usage = {"inputTokens": sent, "outputTokens": output, "cacheReadTokens": read}
        return "session.shutdown", {"modelMetrics": {"m": {"usage": usage}}}

    turn = ("user.message", {"content": "go"}), answer(outputTokens=10)
    entries = entries_of(tmp_path, *turn, *turn, total(301, 20, 100), *turn, total(501, 35, 150))
    used = [entry.usage[:3] for entry in entries if entry.usage]
    assert list(map(sum, zip(*used, strict=True))) == [351, 35, 150]
    assert max(sent + read for sent, _, read in used) == 200


def test_the_humans_words_are_told_from_what_copilot_cli_adds(tmp_path):
    denied = {"kind": "denied-interactively-by-user", "feedback": "use git rm"}
    entries = entries_of(
        tmp_path,
        ("user.message", {"content": "go"}),
        answer(("ask_user", {"question": "Which?"}), ("bash", {"command": "rm a"})),
        result("ask_user", "User selected: Tea"),
        ("permission.completed", {"toolCallId": "bash", "result": denied}),
        ("tool.execution_complete", {"toolCallId": "bash", "success": False}),
        ("user.message", {"content": "<skill-context>", "source": "skill-x"}),
        ("user.message", {"content": "Go on.", "isAutopilotContinuation": True}),
        ("user.message", {"content": "faster", "delivery": "steering"}),
    )
    said = [(e.text, e.picked, e.about, e.cycle) for e in entries if e.kind == "human"]
    assert said == [
        ("go", False, "", 1),
        ("Tea", True, "Which?", 1),
        ("use git rm", False, "", 1),
        ("faster", False, "", 1),
    ]
    assert [entry.rejected for entry in entries if entry.kind == "result"] == [False, True]


def test_an_older_version_gives_a_commands_exit_code_only_as_text(tmp_path):
    ran = (
        answer(("bash", {"command": "make"})),
        result("bash", "no rule\n<exited with exit code 2>"),
    )
    last = entries_of(tmp_path, *ran)[-1]
    assert (last.text, last.outcome, last.exit_code) == ("no rule", "error", 2)


def test_reading_on_after_any_line_gives_what_one_read_does(tmp_path):
    lines, path = (
        logs_of("copilot-cli")[0].read_bytes().splitlines(keepends=True),
        tmp_path / "e.jsonl",
    )
    entries, state = [], None
    for end in range(1, len(lines) + 1):
        path.write_bytes(b"".join(lines[:end]))
        with open_session(str(path), 1 << 20) as session:
            assert state is None or session.resume(pickle.loads(state))
            entries += session.entries()
            assert b"price" not in (state := pickle.dumps(session.resume_state()))
    with open_session(str(path), 1 << 20) as session:
        assert list(session.entries()) == entries
