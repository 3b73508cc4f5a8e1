"""Codex's records as entries."""

import json
import uuid

import pytest

from minerd.harnesses.entry import TokenUsage
from minerd.harnesses.file import open_session
from minerd.harnesses.session import Unusable
from support.harnesses import Codex

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n keep\n-old\n+new\n*** End Patch\n"
REPLY = "send_user_message_question_reply"


def spent(entries):
    return [entry for entry in entries if entry.usage]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("# AGENTS.md instructions for /a\n\n<INSTRUCTIONS>Never guess.</INSTRUCTIONS>", "system"),
        ("<environment_context><cwd>/a</cwd></environment_context>", "system"),
        ("<user_instructions>Never guess.</user_instructions>", "system"),
        ("<subagent_notification>{}</subagent_notification>", "note"),
        ('<hook_prompt hook_run_id="1">Run the tests.</hook_prompt>', "note"),
        ("<goal_context>Keep going.</goal_context>", "note"),
        ("Another language model started to solve this problem and so on", "summary"),
        ("<task>People write tags too.</task>", "human"),
        ("<environment_context> is printed twice, why?", "human"),
    ],
)
def test_a_user_message_is_the_humans_unless_codex_wrapped_it(read, text, kind):
    assert read(Codex().turn("Go").begin().user(text))[-1].kind == kind


def test_a_message_that_names_its_source_is_taken_at_its_word(read):
    facts = {"content_item_kinds": ["novelty.instructions"]}
    session = Codex().begin().user("Do so.", internal_chat_message_metadata_passthrough=facts)
    assert [entry.kind for entry in read(session)] == ["note"]


@pytest.mark.parametrize(
    "texts",
    [
        ["# Context from my IDE setup:\n- a\n\n## My request for Codex:\nUse tabs"],
        ["<image name=[Image #1]>", "</image>", "Use tabs"],
        [f'<{REPLY}>[{{"answer":"Use tabs"}}]</{REPLY}>'],
    ],
)
def test_the_humans_words_are_taken_out_of_their_wrapping(read, texts):
    assert [(e.kind, e.text) for e in read(Codex().begin().user(*texts))] == [("human", "Use tabs")]


@pytest.mark.parametrize("turn_ids", [True, False])
def test_messages_and_tokens_count_once_and_a_steering_prompt_joins_its_cycle(read, turn_ids):
    session = Codex(turn_ids=turn_ids).human("Go").bash("ls").queued("use pnpm").assistant("Done.")
    entries = read(session.turn("More"), everything=True)
    assert [(e.text, e.cycle) for e in entries if e.text] == [
        *[("Go", 1), ("use pnpm", 1), ("Done.", 1)],
        *[("More", 2), ("Done.", 2)],
    ]
    assert [e.usage for e in spent(entries)] == [TokenUsage(40, 20, 60, 0, None)] * 3
    assert {(e.model, e.thinking_level) for e in spent(entries)} == {("openai/gpt-5", "high")}
    calls = [e.generation for e in entries if e.kind == "assistant"]
    assert len(set(calls)) == 3
    assert [e.generation for e in spent(entries)] == (calls if turn_ids else [0, 0, 0])


def test_a_responses_own_record_of_usage_is_not_added_to_the_running_total(read):
    usage = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 20}
    session = Codex().human("Go").add("token_usage_record", usage=usage).tokens()
    assert len(spent(read(session, everything=True))) == 1


def test_without_a_last_usage_the_growth_of_the_total_counts(read):
    session = Codex().human("Go")
    for total in (10, 10, 35):
        session.event("token_count", info={"total_token_usage": {"output_tokens": total}})
    assert [e.usage.output for e in spent(read(session, everything=True))] == [10, 25]


def test_a_fork_that_restates_its_parents_total_has_not_spent_it(read):
    session = Codex(history_base={"thread_id": "parent"}).human("Go").tokens().assistant("Done.")
    assert len(spent(read(session, everything=True))) == 1


@pytest.mark.parametrize(
    ("name", "given", "action", "target"),
    [
        ("shell", {"command": ["bash", "-lc", "ls | wc"]}, "shell", "ls | wc"),
        ("shell", {"command": ["rg", "a b"]}, "shell", "rg 'a b'"),
        ("shell_command", {"command": "ls"}, "shell", "ls"),
        ("apply_patch", PATCH, "edit", "a.py"),
        ("shell", {"command": ["apply_patch", PATCH]}, "edit", "a.py"),
        ("exec_command", {"cmd": f"apply_patch <<'EOF'\n{PATCH}EOF"}, "edit", "a.py"),
        ("apply_patch", "*** Begin Patch\n*** Add File: b.py\n+x\n*** End Patch", "write", "b.py"),
    ],
)
def test_a_call_is_known_by_what_it_does(read, name, given, action, target):
    (call,) = read(Codex().human("Go").call(name, "ok", given))[1].calls
    assert (call.action, call.target) == (action, target)
    assert action != "edit" or call.changes == [("old", "new")]


@pytest.mark.parametrize(
    ("name", "output", "expected"),
    [
        ("shell", '{"output":"no","metadata":{"exit_code":2}}', ("error", 2, "no")),
        ("shell", "Exit code: 1\nWall time: 0 seconds\nOutput:\nno", ("error", 1, "no")),
        (
            "shell",
            "Exit code: 0\nWall time: 0 seconds\nOutput:\nerror: x",
            ("ok", None, "error: x"),
        ),
        ("apply_patch", "patch rejected by user", ("aborted", None, "")),
        ("apply_patch", "failed to read a", ("error", None, "failed to read a")),
        ("shell", "aborted by user after 3.0s", ("aborted", None, "")),
        ("search", "It was rejected by user 7.", ("ok", None, "It was rejected by user 7.")),
    ],
)
def test_a_result_says_how_its_call_ended(read, name, output, expected):
    result = read(Codex().human("Go").call(name, output, {}))[2]
    assert (result.outcome, result.exit_code, result.text) == expected


def test_a_skill_is_invoked_by_the_human_or_read_by_the_model(read):
    session = Codex().human("$tidy").user("<skill>\n<name>tidy</name>\nTidy.\n</skill>")
    entries = read(session.bash("sed -n 1,99p ~/s/lint/SKILL.md").bash("git add s/new/SKILL.md"))
    assert [e.skill for e in entries if e.skill] == ["tidy"]
    assert [call.skill for e in entries for call in e.calls] == ["lint", ""]


def test_a_turn_ends_once_and_a_shell_command_leaves_its_ending_alone(read):
    session = Codex().human("Go").event("error", message="429 slow down")
    session.event("task_complete", error={"message": "429 slow down"}).human("More").aborted()
    result = "<result>\nExit code: 2\nDuration: 0.1 seconds\nOutput:\nno\n</result>"
    shell = f"<user_shell_command>\n<command>\nls\n</command>\n{result}\n</user_shell_command>"
    entries = read(session.begin().user(shell).event("task_complete"), everything=True)
    assert [(e.settles, e.error) for e in entries if e.settles] == [
        ("failed", "429 slow down"),
        ("aborted", ""),
    ]
    (ran,) = (entry for entry in entries if entry.kind == "shell")
    assert (ran.command, ran.text, ran.exit_code) == ("ls", "no", 2)


def test_a_goal_is_typed_once_and_the_turns_that_pursue_it_are_one_cycle(read):
    session = Codex()
    for status in ("active", "paused"):
        session.event("thread_goal_updated", goal={"objective": "pass CI", "status": status})
        session.begin().user("<goal_context>Keep going.</goal_context>").assistant("Working.")
    entries = read(session.event("thread_goal_updated", turnId="t", goal={"objective": "Mine"}))
    assert [entry.text for entry in entries if entry.kind == "human"] == ["/goal pass CI"]
    assert {entry.cycle for entry in entries} == {1}


def test_a_review_repeated_in_its_parent_is_no_call_to_a_model(read):
    session = Codex().turn("Go").begin().user("<user_action>review</user_action>")
    assert [entry.kind for entry in read(session.assistant("Fine."))][2:] == ["note", "note"]


def test_a_subagent_keeps_nothing_of_the_conversation_that_it_inherited(read):
    child = Codex().turn("Go").human("Delegate").aborted().fork(source={"subagent": "review"})
    entries = read(child.turn("Count the files."), everything=True)
    assert [(e.kind, e.text) for e in entries if e.kind != "bookkeeping"] == [
        ("prompt", "Count the files."),
        ("assistant", "Done."),
    ]
    assert len(spent(entries)) == 1


def test_the_first_format_has_no_envelopes(read, tmp_path):
    header = {"id": str(uuid.uuid4()), "timestamp": "2025-08-01T10:00:00Z", "instructions": None}
    session = Codex().user("<environment_context><cwd>/a</cwd></environment_context>").turn("Go")
    items = [record["payload"] for record in session.records if record["type"] == "response_item"]
    session.records = [header, {"record_type": "state"}, *items]
    assert [entry.kind for entry in read(session)] == ["system", "human", "assistant"]
    with open_session(str(tmp_path / "s.jsonl"), 1 << 20) as opened:
        assert (opened.header.harness, opened.header.project) == ("codex", "/a")


def test_unknown_records_cost_nothing_but_a_missing_header_is_reported(read):
    session = Codex().human("Go").add("novelty").event("novelty").item("novelty").assistant("Done.")
    assert [entry.kind for entry in read(session)] == ["human", "assistant"]
    del session.records[0]
    with pytest.raises(Unusable, match="no session header"):
        read(session)


@pytest.mark.parametrize(
    "text",
    [
        "<permissions instructions>\nAsk first.\n</permissions instructions>",
        "<INSTRUCTIONS>Never guess.</INSTRUCTIONS>",
        "<system-reminder>Never guess.</system-reminder>",
        "You were originally given instructions from a user over one or more turns. They said: Go",
    ],
)
def test_other_versions_wrappings_are_not_the_human_either(read, text):
    assert read(Codex().turn("Go").begin().user(text))[-1].kind != "human"


def test_events_stand_in_for_messages_that_have_no_item(read):
    session = Codex(turn_ids=False).user("<environment_context></environment_context>")
    for prompt in ("Go", "Go"):
        session.event("user_message", message=prompt).event("agent_message", message="Done.")
    assert [(e.kind, e.cycle) for e in read(session)[1:]] == [
        *[("human", 1), ("assistant", 1), ("human", 2), ("assistant", 2)]
    ]


def test_an_event_before_its_item_counts_once_and_a_reviewers_prompt_not_at_all(read):
    session = Codex().event("entered_review_mode").event("user_message", message="Review it.")
    session.event("exited_review_mode")
    for prompt in ("Go", "Go"):
        session.begin().event("user_message", message=prompt).user(prompt).assistant("Done.")
    assert [entry.text for entry in read(session)] == ["Go", "Done."] * 2


def test_an_interruption_needs_no_event(read):
    session = Codex().human("Go").user("<turn_aborted>Stopped.</turn_aborted>")
    assert [entry.outcome for entry in read(session)] == [None, "aborted"]


@pytest.mark.parametrize(
    ("output", "event", "exit_code"),
    [
        ("no", {"type": "mcp_tool_call_end", "result": {"Ok": {"isError": True}}}, None),
        ("no", {"type": "mcp_tool_call_end", "result": {"Err": "no"}}, None),
        ("no", {"type": "patch_apply_end", "success": False}, None),
        ("no", {"type": "item_completed", "item": {"id": "c", "status": "failed"}}, None),
        ("no", {"type": "exec_command_end", "exit_code": 2}, 2),
        ('{"metadata": {"exit_code": 2}, "output": "no"}', {"type": "novelty"}, 2),
        ({"metadata": {"exit_code": 2}, "output": "no"}, {"type": "novelty"}, 2),
        ("Process exited with code 2\nOutput:\nno", {"type": "novelty"}, 2),
        ("Exit code: 2\nno", {"type": "novelty"}, 2),
    ],
)
def test_a_failure_is_seen_wherever_it_is_recorded(read, output, event, exit_code):
    session = Codex().human("Go").item("function_call", call_id="c", name="tool")
    session.event(call_id="c", **event).item("function_call_output", call_id="c", output=output)
    results = read(session.call("tool", "yes", {}))[2::2]
    assert [(e.outcome, e.exit_code, e.text) for e in results] == [
        ("error", exit_code, "no"),
        ("ok", None, "yes"),
    ]


def test_a_total_that_starts_afresh_loses_nothing(read):
    session = Codex().human("Go")
    for total in (50, 10, 35):
        session.event("token_count", info={"total_token_usage": {"output_tokens": total}})
    assert [e.usage.output for e in spent(read(session, everything=True))] == [50, 10, 25]


@pytest.mark.parametrize(
    "header",
    [
        {"type": "session_meta", "payload": {"id": "s", "cwd": "/a"}},
        {"id": "s", "timestamp": "2025-08-01T10:00:00Z"},
    ],
)
def test_a_header_needs_few_fields(read, header):
    session = Codex().turn("Go")
    items = [record["payload"] for record in session.records if record["type"] == "response_item"]
    session.records = [header, {"record_type": "state"}, *items]
    assert [entry.kind for entry in read(session)] == ["human", "assistant"]


@pytest.mark.parametrize("enveloped", [True, False])
@pytest.mark.parametrize(
    ("git", "address"),
    [({"repository_url": "git@a.example:b/c.git"}, "git@a.example:b/c.git"), ({}, ""), (7, "")],
)
def test_the_header_names_the_repository(tmp_path, enveloped, git, address):
    session = Codex(git=git)
    if not enveloped:
        session.records = [session.records[0]["payload"], {"record_type": "state"}]
    with open_session(str(session.write(tmp_path / "s.jsonl")), 1 << 20) as opened:
        assert opened.header.repository == address


@pytest.mark.parametrize(
    ("typed", "outcome"),
    [(["\x03"], "ok"), (["\x03", ""], "ok"), (["y\n"], "error"), ([""], "error")],
)
@pytest.mark.parametrize("in_script", [False, True])
def test_a_command_that_the_agent_ends_with_ctrl_c_has_not_failed(read, typed, outcome, in_script):
    session = Codex().human("Go")
    for position, chars in enumerate(typed, 1):
        asked, ended = {"session_id": 7, "chars": chars}, position == len(typed)
        if in_script:
            state = {"exit_code": 130} if ended else {"session_id": 7}
            source = f"text(await tools.write_stdin({json.dumps(asked)}))"
            session.script(source, {"chunk_id": "a", **state, "output": "^C"})
        else:
            state = "exited with code 130" if ended else "running with session ID 7"
            session.call("write_stdin", f"Chunk ID: a\nProcess {state}\nOutput:\n^C", asked)
    results = [e.outcome for e in read(session.bash("make", exit_code=130)) if e.kind == "result"]
    assert results[-2:] == [outcome, "error"]


def test_nor_does_the_event_at_its_end_make_that_a_failure(read):
    ended = {"type": "CommandExecution", "command": ["serve"], "process_id": "7", "exit_code": 130}
    source = 'await tools.write_stdin({session_id: 7, chars: "\\u0003"})'
    session = Codex().human("Go").script(source, ends=[ended | {"status": "failed"}])
    assert {entry.outcome for entry in read(session) if entry.kind == "result"} == {"ok"}


PUSHED = '::git-commit{cwd="/shop"}\n::git-push{cwd="/shop" branch="fix"}\n'
CITED = "<oai-mem-citation>\n<citation_entries>\na\n</citation_entries>\n</oai-mem-citation>"


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (f"Pushed.\n\n{PUSHED}", "Pushed."),
        (f"Pushed.\n\n{PUSHED}\n{CITED}", "Pushed."),
        (f"Write this:\n```\n{PUSHED}```", None),
        ('One fault.\n::code-comment{body="Off by one."}', None),
        (PUSHED, None),
    ],
)
def test_the_apps_directives_are_not_the_agents_last_words(read, answer, shown):
    entries = read(Codex().turn("Go", answer))
    assert [entry.text for entry in entries if entry.kind == "assistant"] == [shown or answer]
