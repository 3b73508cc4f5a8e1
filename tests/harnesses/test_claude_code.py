"""Claude Code's records as entries."""

import json

import pytest

from minerd.harnesses.entry import TokenUsage
from minerd.harnesses.file import open_session
from minerd.harnesses.provider_errors import classify
from minerd.harnesses.session import NotASession
from support.harnesses import REJECTED, ClaudeCode
from support.history import Session

SESSION_ID = "0b7e1c52-3a41-4c0e-9d55-6f1f2f3a4b5c"


@pytest.mark.parametrize(
    ("content", "fields", "kind"),
    [
        ("<system-reminder>Never guess.</system-reminder>", {}, "note"),
        ("<command-name>/model</command-name>\n<command-args>opus</command-args>", {}, "note"),
        ("<local-command-stdout>Set model</local-command-stdout>", {}, "note"),
        ("<task-notification>done</task-notification>", {}, "note"),
        ("Do it again.", {"origin": {"kind": "some-new-sender"}}, "note"),
        ("Stop hook feedback:\nrun the tests", {}, "note"),
        ("Never skip tests.", {"isMeta": True}, "note"),
        ("Count the files.", {"isSidechain": True, "parentUuid": None}, "note"),
        ("What happened so far.", {"isCompactSummary": True}, "summary"),
        ("<local-command-caveat>Ignore these.</local-command-caveat>", {}, "bookkeeping"),
    ],
)
def test_what_the_harness_stores_as_a_user_is_not_the_human(read, content, fields, kind):
    last = read(ClaudeCode().turn("Go").human(content, **fields), everything=True)[-1]
    assert (last.kind, last.cycle) == (kind, 1)


def test_context_around_a_prompt_is_set_apart_but_a_quoted_tag_stays(read):
    typed = "why is <system-reminder>x</system-reminder> in the log?"
    blocks = [
        "<ide_selection>a = 1</ide_selection>",
        f"{typed}\n<system-reminder>r</system-reminder>",
    ]
    (entry,) = read(ClaudeCode().human([{"type": "text", "text": text} for text in blocks]))
    assert (entry.kind, entry.text, entry.injected, entry.about) == ("human", typed, "r", "a = 1")


def test_a_slash_command_reads_as_typed_and_only_a_skill_counts_as_one(read):
    session = ClaudeCode()
    for name, expansion in (("ship", "Ship it."), ("tidy", "Base directory for this skill: /s")):
        tags = f"<command-name>/{name}</command-name>\n<command-args>now</command-args>"
        session.human(f"<command-message>{name}</command-message>\n{tags}")
        session.human(expansion, isMeta=True).assistant("Done.")
    session.call("Skill", skill="lint").human("Base directory for this skill: /l", isMeta=True)
    entries = read(session)
    assert [e.text for e in entries if e.kind == "human"] == ["/ship now", "/tidy now"]
    assert [e.skill for e in entries if e.skill] == ["tidy"]
    assert [call.skill for e in entries for call in e.calls] == ["lint"]


def test_a_subagents_prompts_are_its_parents(read):
    session = ClaudeCode(isSidechain=True, agentId="a1").human("Count.").bash("ls").queued("More.")
    prompts = [entry for entry in read(session) if entry.text in ("Count.", "More.")]
    assert [(entry.kind, entry.cycle) for entry in prompts] == [("prompt", 1), ("prompt", 1)]


def test_the_records_of_one_response_share_a_generation(read):
    thought, use = {"type": "thinking", "thinking": "Hm."}, ClaudeCode.use("Bash", command="ls")
    session = ClaudeCode().human("Go").response(thought, use, effort="high").result(use, "a")
    _, first, second, result, answer = read(session.assistant("Done.", costUSD=0.5))
    assert first.generation == second.generation != answer.generation
    assert (second.usage, answer.usage.cost) == (TokenUsage(5, 20, 100, 0, None), 0.5)
    assert (second.model, second.thinking_level) == ("anthropic/claude-opus-4", "high")
    assert (second.duration, result.duration, result.tool) == (6000, 3000, "Bash")
    assert [first.settles, second.settles, answer.settles] == [None, None, "completed"]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Exit code 2\nno such file", ("error", 2, "no such file")),
        ("<tool_use_error>Not read yet.</tool_use_error>", ("error", None, "Not read yet.")),
        ("Exit code 137\n[Request interrupted by user for tool use]\nso", ("aborted", None, "so")),
        (REJECTED, ("aborted", None, "")),
        (f"Exit code 1\n{REJECTED}", ("error", 1, REJECTED)),
        ("Sibling tool call errored", ("aborted", None, "Sibling tool call errored")),
    ],
)
def test_a_result_says_how_its_call_ended(read, output, expected):
    result = read(ClaudeCode().human("Go").call("Bash", output, failed=True, command="x"))[2]
    assert (result.outcome, result.exit_code, result.text) == expected


def test_a_prompt_typed_during_work_joins_the_cycle_once(read):
    session = ClaudeCode().human("Go").add("attachment", attachment={"type": "skill_listing"})
    session.queue("enqueue", content="use pnpm").bash("ls").queue("remove").queued("use pnpm")
    prompts = [(e.text, e.queued, e.cycle) for e in read(session) if e.kind == "human"]
    assert prompts == [("Go", False, 1), ("use pnpm", True, 1)]


def test_older_versions_show_such_a_prompt_only_in_their_queue(read):
    session = ClaudeCode(version="2.0.50").human("Go").queue("enqueue", content="use pnpm")
    session.bash("ls").queue("remove").queue("enqueue", content="Next").assistant("Done.")
    session.queue("dequeue").turn("Next")
    prompts = [(e.text, e.line, e.cycle) for e in read(session) if e.kind == "human"]
    assert prompts == [("Go", 1, 1), ("use pnpm", 2, 1), ("Next", 9, 2)]


def test_retries_and_the_last_failure_are_provider_errors(read):
    session = ClaudeCode().turn("Go").human("More")
    session.add("system", subtype="api_error", error={"status": 529, "headers": {}})
    session.add("system", subtype="api_error", error={"cause": {"code": "ECONNRESET"}})
    session.assistant("API Error: 401 bad key", model="<synthetic>", isApiErrorMessage=True)
    failures = read(session)[3:]
    assert [(classify(e.error).cause, e.settles) for e in failures] == [
        ("overloaded", None),
        ("connection reset", None),
        ("authentication", "failed"),
    ]
    assert {(e.model, e.usage) for e in failures} == {("anthropic/claude-opus-4", None)}


def test_the_first_message_is_found_below_any_number_of_titles(tmp_path):
    session = ClaudeCode("/home/dev/blog", sessionId="s1")
    session.records += [{"type": "summary", "summary": "Title", "leafUuid": "x"}] * 50
    with open_session(str(session.turn("Go").write(tmp_path / "any.txt")), 1 << 20) as opened:
        header = opened.header
    assert (header.harness, header.session_id, header.project) == ("claude-code", "s1", session.cwd)


@pytest.mark.parametrize(
    "record",
    [
        {"display": "Go", "timestamp": 1798268931464, "project": "/a", "sessionId": "s"},
        {"type": "summary", "summary": "Title", "leafUuid": "x"},
        {"type": "user", "session_id": "s", "message": {"content": "printed by claude -p"}},
        {"type": "user", "sessionId": "s", "message": {"parts": ["another program's"]}},
        {"session_id": "s", "ts": 1798268927, "text": "Codex's list of prompts"},
    ],
)
def test_the_other_files_of_a_harness_are_passed_over(read, record):
    with pytest.raises(NotASession):
        read(f"{json.dumps(record)}\n".encode() * 3)


def test_unknown_records_and_blocks_cost_nothing_and_a_misshapen_one_only_itself(read):
    session = ClaudeCode().human("Go").add("novelty").response({"type": "novelty"})
    session.add("user", message=7).assistant("Done.")
    assert [e.kind for e in read(session)] == ["human", "assistant", "damaged", "assistant"]


@pytest.mark.parametrize(
    ("version", "attachment", "stored"), [("2.1.90", "mcp", False), ("2.1.140", None, True)]
)
def test_a_queued_prompt_is_kept_once_whichever_attachments_are_stored(
    read, version, attachment, stored
):
    session = ClaudeCode(version=version).human("Go")
    if attachment:
        session.add("attachment", attachment={"type": attachment})
    session.queue("enqueue", content="use pnpm").bash("ls").queue("remove")
    if stored:
        session.queued("use pnpm")
    assert [e.text for e in read(session) if e.kind == "human"] == ["Go", "use pnpm"]


def test_a_built_in_command_that_sets_the_agent_a_task_is_a_prompt(read):
    session = ClaudeCode()
    for name, task in (("plan", ""), ("plan", "a cache"), ("goal", "pass CI"), ("goal", "clear")):
        session.human(f"<command-name>/{name}</command-name>\n<command-args>{task}</command-args>")
    prompts = [(e.text, e.cycle) for e in read(session) if e.kind == "human"]
    assert prompts == [("/plan a cache", 1), ("/goal pass CI", 2)]


def test_a_reminder_hides_no_interruption_and_needs_no_line_of_its_own(read):
    reminder = "<system-reminder>Never guess.</system-reminder>"
    session = ClaudeCode().turn(f"Go {reminder}").human(f"{reminder}[Request interrupted by user]")
    entries = read(session)
    assert [entry.text for entry in entries if entry.kind == "human"] == ["Go"]
    assert entries[2].outcome == "aborted"


def test_a_session_may_open_with_a_very_large_message(read):
    image = {"type": "image", "source": {"type": "base64", "data": "A" * 5_000_000}}
    (first,) = read(ClaudeCode().human([image, {"type": "text", "text": "Why?"}]))
    assert (first.kind, first.text, first.images) == ("human", "Why?", 1)


@pytest.mark.parametrize(
    ("cwd", "worktree", "entered_from", "expected"),
    [
        ("/shop/.claude/worktrees/a/web", "/shop/.claude/worktrees/a", "/shop/web", "/shop"),
        ("/trees/a", "/trees/a", "/shop", "/shop"),
        ("D:\\trees\\a\\web", "D:\\trees\\a", "C:\\shop", "C:\\shop"),
        ("/trees/ab", "/trees/a", "/shop", ""),
    ],
)
def test_a_session_in_a_worktree_names_its_repository(
    tmp_path, cwd, worktree, entered_from, expected
):
    session = ClaudeCode(cwd)
    state = {"worktreePath": worktree, "originalCwd": entered_from}
    session.records.append({"type": "worktree-state", "worktreeSession": state, "sessionId": "s"})
    with open_session(str(session.turn("Go").write(tmp_path / "s.jsonl")), 1 << 20) as opened:
        assert opened.header.main_worktree == expected


@pytest.mark.parametrize("content", [ClaudeCode().turn("Go"), Session().turn("Go"), b"\xff no\n"])
@pytest.mark.parametrize(
    "name",
    [
        f"{SESSION_ID}/tool-results/b61.txt",
        f"{SESSION_ID}/tool-results/pdf-1/page.jsonl",
        f"{SESSION_ID}/subagents/model-calls/a.jsonl",
        "-shop/tool-results/b61.jsonl",
        "model-calls/a.record",
    ],
)
def test_a_file_beside_a_transcript_is_no_session_whatever_it_holds(read, name, content):
    with pytest.raises(NotASession):
        read(content, name=name)


def test_of_a_transcripts_folders_only_that_of_its_subagents_holds_sessions(read):
    session = ClaudeCode().turn("Go")
    assert read(session, name=f"{SESSION_ID}/backup/s.jsonl")
    assert read(session, name=f"{SESSION_ID}.jsonl")
    assert read(session, name=f"{SESSION_ID}/subagents/workflows/w1/agent-a.jsonl")
    assert read(session, name="tool-results/s.jsonl")
    with pytest.raises(NotASession):
        read(session, name=f"{SESSION_ID}/backup/s.jsonl")
