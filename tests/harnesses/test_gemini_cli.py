"""What Gemini CLI's recording does not show."""

import hashlib
import json

import pytest

from minerd.harnesses.file import open_session
from minerd.harnesses.gemini_cli.harness import HARNESS
from support.agent_programs import write

FOLDER = "/home/dev/shop"
HEADER = {
    "sessionId": "s",
    "projectHash": hashlib.sha256(FOLDER.encode()).hexdigest(),
    "startTime": "2026-03-02T12:00:00Z",
}


def message(second, kind, content, **more):
    more |= {"model": "gemini-2.5-pro"} if kind == "gemini" and isinstance(content, str) else {}
    time = f"2026-03-02T12:00:{second:02}Z"
    return {"id": f"{kind}-{second}", "timestamp": time, "type": kind, "content": content, **more}


def call(name, output, **arguments):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": "c", "name": name, "args": arguments, "status": "success", "result": result}


def log(path, *records):
    write(path, "".join(f"{json.dumps(record)}\n" for record in (HEADER, *records)))
    return path


def read(path):
    with open_session(str(path), 1 << 20) as session:
        entries = list(session.entries())
        left = [entries[i] for first, last in session.abandoned() for i in range(first, last + 1)]
        return session.header, [e for e in entries if e.kind != "bookkeeping"], left


def test_what_a_compaction_writes_again_counts_once(tmp_path):
    turn = message(1, "user", "one"), message(2, "gemini", "Done.")
    again = [
        message(9, "user", [{"text": "<state_snapshot>"}], id="a"),
        message(9, "gemini", [{"text": "Got it. Thanks for the additional context!"}], id="b"),
        message(9, "user", [{"text": "one"}], id="c"),
        message(9, "gemini", [{"text": "Done."}], id="d"),
    ]
    path = log(
        tmp_path / "s.jsonl",
        *turn,
        *again,
        {"$set": {"messages": turn}},
        message(12, "user", "two"),
    )
    assert [entry.kind for entry in read(path)[1]] == ["human", "assistant", "summary", "human"]


def test_only_a_rewind_past_an_answer_abandons_it(tmp_path):
    path = log(
        tmp_path / "s.jsonl",
        message(1, "user", "fails"),
        {"$rewindTo": "user-1"},
        message(2, "user", "taken back"),
        message(3, "gemini", "Done."),
        {"$rewindTo": "user-2"},
        message(20, "user", "instead"),
    )
    assert [entry.text for entry in read(path)[2] if entry.text] == ["taken back", "Done."]


def test_the_humans_words_are_told_from_what_gemini_cli_adds(tmp_path):
    files = "--- Content from referenced files ---"
    asked = call("ask_user", '{"answers": {"0": "milk"}}', questions=[{"question": "Which?"}])
    path = log(
        tmp_path / "s.jsonl",
        message(1, "user", [{"text": "see @a"}, {"text": f"\n{files}"}, {"text": "A"}]),
        message(2, "user", [{"text": "Review all."}], displayContent=[{"text": "/review now"}]),
        message(3, "gemini", "", toolCalls=[asked]),
        message(4, "user", [{"text": "Please continue."}]),
        message(5, "user", [{"text": "<hook_context>Be brief.</hook_context>"}]),
        message(
            6,
            "user",
            [
                {"functionResponse": {}},
                {"text": "User steering update:\n<user_input>\nstop\n</user_input>"},
            ],
        ),
        message(40, "user", [{"text": "Please continue."}]),
    )
    typed = [entry.text for entry in read(path)[1] if entry.kind == "human"]
    assert typed == ["see @a", "/review now", "milk", "stop", "Please continue."]


OLD = (
    "Command: make\nDirectory: (root)\nOutput: {}\nError: (none)\nExit Code: {}\n"
    "Signal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7"
)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            "Output: Error: no rule\nExit Code: 2\nProcess Group PGID: 7",
            ("Error: no rule", "error", 2),
        ),
        ("Output: a\nExit Code: 2\nb\nProcess Group PGID: 7", ("a\nExit Code: 2\nb", "ok", None)),
        (OLD.format("no rule", 2), ("no rule", "error", 2)),
        (OLD.format("(empty)", 0), ("", "ok", None)),
    ],
)
def test_a_command_fails_by_the_exit_code_at_its_outputs_end(tmp_path, output, expected):
    ran = message(1, "gemini", "", toolCalls=[call("run_shell_command", output, command="make")])
    result = read(log(tmp_path / "s.jsonl", ran))[1][-1]
    assert (result.text, result.outcome, result.exit_code) == expected


@pytest.mark.parametrize(
    ("beside", "made"),
    [
        ({"tmp/x/.project_root": f"{FOLDER}\n"}, []),
        ({"projects.json": {"projects": {"/other": "other", FOLDER: "shop"}}}, []),
        ({}, [call("read_file", "", absolute_path=f"{FOLDER}/src/a.py")]),
        ({}, [call("replace", f"Successfully modified file: {FOLDER}/a.py (1)", file_path="a.py")]),
    ],
)
def test_an_old_session_finds_its_folder_and_its_resumed_copy_is_the_same(tmp_path, beside, made):
    for name, content in beside.items():
        write(tmp_path / name, content)
    messages = [message(1, "user", "one"), message(2, "gemini", "Done.", toolCalls=made)]
    write(
        old := tmp_path / "tmp/x/chats/s.json",
        json.dumps(HEADER | {"messages": messages}, indent=2),
    )
    header, entries, _ = read(old)
    assert header.project == FOLDER
    copied = read(log(old.with_suffix(".jsonl"), *messages))[1]
    assert [entry.fingerprint for entry in copied] == [entry.fingerprint for entry in entries]


@pytest.mark.parametrize(
    ("settings", "days"),
    [
        ("{}", 30),
        ('{"general": {"sessionRetention": {"maxAge": "2w"}}} // "x"', 14),
        ('{"general": {"sessionRetention": {"enabled": false}}}', None),
    ],
)
def test_its_retention_follows_its_settings(tmp_path, settings, days):
    write(tmp_path / ".gemini/settings.json", settings)
    retention = HARNESS.retention({"HOME": str(tmp_path)}, tmp_path / "shop")
    assert (retention and retention.days) == days
