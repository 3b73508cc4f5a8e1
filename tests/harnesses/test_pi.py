"""What Pi's records mean: formats, speakers, tools and places."""

import copy
import json

import pytest

from minerd.harnesses.file import open_session
from minerd.harnesses.pi.harness import HARNESS
from minerd.harnesses.pi.reader import find_header
from minerd.harnesses.places import own_session
from support.history import Session

IMAGE = {"type": "image", "data": "aGVsbG8=", "mimeType": "image/png"}


def as_format(session, version):
    old = copy.deepcopy(session)
    old.records[0]["version"] = version
    for record in old.records:
        if record.get("message", {}).get("role") == "custom":
            record["message"]["role"] = "hookMessage"
    if version == 1:
        del old.records[0]["version"]
        for record in old.records[1:]:
            del record["id"], record["parentId"]
            if record.pop("firstKeptEntryId", None):
                record["firstKeptEntryIndex"] = 1
    return old


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_format_gives_the_entries_and_fingerprints_of_its_migration(read, version):
    session = Session().turn("one").bash("ls", "a").message("custom", content="a hook spoke")
    session.entry("compaction", summary="so far", firstKeptEntryId="00000001").turn("two")

    entries = read(as_format(session, version))

    assert entries == read(session)
    assert len({entry.fingerprint for entry in entries} - {0}) == len(entries) == 8


def test_the_same_words_at_another_time_are_no_copy(read):
    first, second = read(Session().human("go on", timestamp=1).human("go on", timestamp=1))

    assert first.fingerprint != second.fingerprint


def test_reading_leaves_an_old_file_as_it_was(tmp_path):
    path = as_format(Session().turn("one"), 1).write(tmp_path / "s.jsonl")
    before = path.read_bytes(), path.stat().st_mtime_ns

    with open_session(str(path), 1024) as session:
        list(session.entries(fingerprints=True))

    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


@pytest.mark.parametrize(
    "link", [{"parentSession": "/old/place/a.jsonl"}, {"branchedFrom": "C:\\old\\a.jsonl"}]
)
def test_a_fork_names_its_parent_by_file_name(link):
    assert find_header(Session(**link).records).parent == "a.jsonl"


def test_a_future_format_is_named_as_unsupported():
    assert find_header(Session(version=4).records).unsupported == "Pi format 4"


def test_unknown_kinds_and_odd_usage_are_no_damage(read):
    session = Session().entry("novelty").message("narrator", content="hm")
    session.assistant("hello", blocks=[{"type": "hologram"}], usage={"input": -5})

    assert [(entry.kind, entry.text) for entry in read(session)] == [("assistant", "hello")]


def test_a_prompt_may_be_a_plain_string(read):
    assert read(Session().message("user", content="hello"))[0].text == "hello"


def test_an_entry_without_a_time_takes_its_messages_or_else_the_one_before(read):
    session = Session().human("one").human("two", timestamp=None)
    sent = session.records[1]["message"]["timestamp"]
    session.records[1]["timestamp"] = session.records[2]["timestamp"] = "soon"

    assert [entry.time for entry in read(session)] == [sent, sent]


@pytest.mark.parametrize(
    ("text", "fields", "kind"),
    [
        ("go", {}, "human"),
        ("go", {"attribution": "user"}, "human"),
        ("go", {"provenance": {"kind": "external_user"}}, "human"),
        ("go", {"synthetic": True}, "prompt"),
        ("go", {"attribution": "agent"}, "prompt"),
        ("go", {"provenance": {"kind": "inter_session"}}, "prompt"),
        ("[Subagent Context] go", {}, "prompt"),
    ],
)
def test_a_prompt_that_a_harness_wrote_is_not_the_humans(read, text, fields, kind):
    assert read(Session().human(text, **fields))[0].kind == kind


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("main/ab12/run-1/session.jsonl", "prompt"),
        ("2026-03-10T12-00-00-000Z_deleted/child.jsonl", "prompt"),
        ("2026-03-10T12-00-00Z_backup/s.jsonl", "human"),
        ("log/s.jsonl", "human"),
    ],
)
def test_a_session_below_another_is_prompted_by_its_parent(read, tmp_path, name, kind):
    Session().turn("delegate").write(tmp_path / "main.jsonl")
    (tmp_path / "log.jsonl").write_text("{}\n")

    assert read(Session().turn("look around"), name=name)[0].kind == kind


def test_a_session_that_opens_as_a_subagents_has_no_human(read):
    assert read(Session().entry("session_init").human("look around"))[0].kind == "prompt"


def test_an_expanded_skill_is_told_apart_from_what_the_human_typed(read):
    expanded = '<skill name="notes" location="/s/SKILL.md">\nWrite notes.\n</skill>\n\nfor v2'

    known, unknown = read(Session().human(expanded).human("/skill:nope"))

    assert (known.text, known.injected) == ("/skill:notes for v2", "Write notes.")
    assert (unknown.text, unknown.injected) == ("/skill:nope", "")


def test_a_shell_command_that_was_kept_from_the_model_is_not_read(read):
    session = Session().message("bashExecution", command="make", output="no rule", exitCode=2)
    session.message("bashExecution", command="cat diary", output="dear", excludeFromContext=True)

    _, shown, private = read(session, everything=True)

    assert (shown.kind, shown.command, shown.exit_code) == ("shell", "make", 2)
    assert (private.kind, private.command, private.text) == ("bookkeeping", "", "")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("boom\n\nCommand exited with code 2", ("error", 2, "boom")),
        ("(no output)\n\nCommand exited with code 1", ("error", 1, "")),
        ("so far\n\nCommand aborted", ("aborted", None, "so far")),
        ("No such tool", ("error", None, "No such tool")),
    ],
)
def test_a_failed_result_is_parted_from_its_status(read, output, expected):
    _, result = read(Session().call("bash", output, failed=True, command="make"))

    assert (result.outcome, result.exit_code, result.text) == expected


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("bash", {"command": "ls"}, ("shell", "ls", [])),
        ("read", {"path": "~/a"}, ("read", "~/a", [])),
        ("write", {"path": "a", "content": "x"}, ("write", "a", [("", "x")])),
        ("edit", {"path": "a", "oldText": "x", "newText": "y"}, ("edit", "a", [("x", "y")])),
        ("bash", {"command": ["ls"]}, ("other", "", [])),
        ("grep", {"path": "a"}, ("other", "", [])),
    ],
)
def test_a_call_is_known_by_what_it_does(read, tool, arguments, expected):
    [call] = read(Session().call(tool, None, **arguments))[0].calls

    assert (call.action, call.target, list(call.changes)) == expected


def test_images_are_counted_and_signatures_are_dropped(read):
    thought = {"type": "thinking", "thinking": "hm", "thinkingSignature": "SIGNED"}
    session = Session().message("user", content=[IMAGE, IMAGE]).assistant(blocks=[thought])

    prompt, answer = read(session)

    assert (prompt.images, answer.thinking) == (2, "hm")
    assert "SIGNED" not in repr(answer)
    assert IMAGE["data"] not in repr(prompt)


@pytest.mark.parametrize(
    ("environment", "settings", "expected"),
    [
        ({}, {}, [".pi/agent/sessions"]),
        ({"PI_CODING_AGENT_DIR": "~/agent"}, {}, ["agent/sessions"]),
        ({}, {".pi/agent": {"sessionDir": "~/kept"}}, ["kept"]),
        ({}, {".pi/agent": ["no object"]}, [".pi/agent/sessions"]),
        ({}, {"shop/.pi": {"sessionDir": "own"}}, ["shop/own", ".pi/agent/sessions"]),
        ({"PI_CODING_AGENT_SESSION_DIR": "x"}, {".pi/agent": {"sessionDir": "~/y"}}, ["shop/x"]),
    ],
)
def test_sessions_are_looked_for_where_pi_puts_them(tmp_path, environment, settings, expected):
    for folder, values in settings.items():
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "settings.json").write_text(json.dumps(values))

    found = HARNESS.history_folders({"HOME": str(tmp_path), **environment}, tmp_path / "shop")

    assert [folder for folder, _ in found] == [tmp_path / folder for folder in expected]


def test_a_caller_is_in_the_session_that_its_environment_names():
    assert own_session({"PI_SESSION_ID": "a", "PI_SESSION_FILE": ""}) == ("a", None)
