"""What a snippet shows of a session."""

from datetime import timedelta

import pytest

from minerd.cut.phrases import INTERRUPTED
from minerd.cut.secrets.redact import placeholders
from support.harnesses import ClaudeCode, Codex
from support.history import Session

DETAILS = ["conversation", "standard", "full"]
TOKEN = "ghp" + "_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def working_session():
    thought = {"type": "thinking", "thinking": "Look first.", "thinkingSignature": "SIGNATURE"}
    session = Session().message("system", content="Be brief.").human("Fix the total.")
    session.assistant(blocks=[thought]).call("read", "total = 0\n", path="a.py", offset=5, limit=2)
    session.edit("a.py", "x\ntotal = 0", "x\ntotal = 1").bash("pytest", "1 failed", exit_code=1)
    return session.assistant("Fixed.").human("No, it fails.")


def test_conversation_keeps_only_what_was_said(cut):
    texts = cut(working_session(), detail="conversation").texts

    assert texts == ["Fix the total.", "Fixed.", "No, it fails."]


def test_standard_adds_a_line_for_each_call_its_errors_and_the_last_edit(cut):
    [snippet] = cut(working_session()).snippets

    assert snippet == (
        "# Session 1 in `/home/dev/shop`\n\n"
        "## [E1] human · 2026-03-10 12:00Z\n\n    Fix the total.\n\n"
        "## [E2] tool · 2026-03-10 12:00Z\n\n"
        "    read a.py (2 lines from line 5)\n    [result: 10 B]\n\n"
        "## [E3] tool · 2026-03-10 12:00Z\n\n"
        "    edit a.py (-2 +2 lines)\n    [result: 7 B]\n"
        "    - total = 0\n    + total = 1\n    [… 4 B left out]\n\n"
        "## [E4] tool, failed · 2026-03-10 12:00Z\n\n    $ pytest\n    1 failed\n\n"
        "## [E5] assistant · 2026-03-10 12:00Z\n\n    Fixed.\n\n"
        "## [E6] human · 2026-03-10 12:00Z\n\n    No, it fails.\n\n"
    )


def test_full_keeps_all_text(cut):
    assert cut(working_session(), detail="full").texts[:5] == [
        "Be brief.",
        "Fix the total.",
        "Look first.",
        "read a.py (2 lines from line 5)\ntotal = 0",
        "edit a.py (-2 +2 lines)\n- x\n- total = 0\n+ x\n+ total = 1\nEdited.",
    ]


def test_full_keeps_the_arguments_of_an_edit_tool_that_it_does_not_know(cut):
    session = Session().call("edit", path="a.py", patch="swap line 3")

    assert "swap line 3" in cut(session, detail="full").texts[0]


def test_the_ledger_says_where_a_passage_came_from_and_how_it_ended(cut):
    *_, failed, _, correction = cut(working_session()).passages

    assert (failed.line, failed.cycle, failed.model, failed.tool) == (10, 1, "fake/m", "bash")
    assert (failed.outcome, failed.exit_code) == ("error", 1)
    assert (correction.cycle, correction.follows) == (2, "answer")
    assert correction.before == "said: Fixed."


def test_what_provoked_the_human_is_a_call_only_if_the_agent_was_cut_short(cut):
    session = Session().human("Tidy up.").assistant("Looking.").bash("rm -r docs").aborted()

    assert cut(session.human("Not the docs!")).passages[-1].before == "$ rm -r docs"


@pytest.mark.parametrize("detail", DETAILS)
def test_human_text_is_never_shortened(cut, detail):
    text = "".join(f"  rule {number}: keep every word\n" for number in range(2000)).rstrip()

    assert "".join(cut(Session().turn(text), detail=detail, tokens=3000).texts[:-1]) == text


@pytest.mark.parametrize("detail", DETAILS)
def test_signatures_images_and_private_commands_are_never_copied(cut, detail):
    data = "SU1BR0U" * 100
    session = working_session().message("user", content=[{"type": "image", "data": data}])
    session.human(f"see data:image/png;base64,{data}")
    session.message("bashExecution", command="cat diary", output="diary", excludeFromContext=True)

    made = cut(session, detail=detail)

    assert made.texts[-2:] == ["[1 image left out]", "see data:image/png;base64,[… 700 B left out]"]
    assert not any(word in made.everything for word in ("SIGNATURE", "SU1BR0U", "diary"))


def test_a_long_failure_keeps_its_start_its_end_and_its_errors_and_marks_the_gaps(cut):
    filler = ["x" * 99] * 100
    output = "\n".join(["start", *filler, "KeyError: 'price'", *filler, "end"])

    [text] = cut(Session().bash("make", output, exit_code=2)).texts

    assert [line for line in text.split("\n") if line not in filler] == [
        "$ make",
        "start",
        "[… 9.5 KB left out]",
        "KeyError: 'price'",
        "[… 9.3 KB left out]",
        "end",
    ]


@pytest.mark.parametrize("line", ["error: no space", "\x1b[31merror\x1b[0m: no space"])
def test_an_error_in_the_output_of_a_call_that_succeeded_is_shown(cut, line):
    [text] = cut(Session().bash("make | tail", f"building\n{line}\ndone")).texts

    assert text.split("\n")[:2] == ["$ make | tail", "error: no space"]


def test_only_the_last_edit_before_the_human_speaks_gets_an_excerpt(cut):
    session = Session().edit("a", new="first").edit("a", new="second")
    for _ in range(50):
        session.bash("ls")
    session.edit("a", new="refused", error="No match").human("why?").edit("a", new="after")

    lines = [line for text in cut(session).texts for line in text.split("\n")]

    assert [line for line in lines if line.startswith("+")] == ["+ second"]


def test_an_excerpt_marks_even_one_short_line_that_it_leaves_out(cut):
    session = Session().call("write", path="a", content="\n".join("123456789")).human("why?")

    assert cut(session).texts[0].endswith("+ 8\n[… 2 B left out]")


@pytest.mark.parametrize("detail", DETAILS)
def test_an_abort_can_be_quoted_as_the_humans(cut, detail):
    *_, abort, prompt = cut(Session().human("go").aborted().human("no"), detail=detail).passages

    assert (abort.text, abort.speaker, prompt.follows) == (INTERRUPTED, "human", "interruption")


def test_a_harnesss_prompt_and_its_abort_are_not_the_humans(cut):
    passages = cut(Session().human("go", synthetic=True).aborted()).passages

    assert [(p.speaker, p.text) for p in passages] == [
        ("harness", "go"),
        ("harness", "[interrupted]"),
    ]


def test_a_skills_text_is_the_harnesss(cut):
    session = Session().human('<skill name="x" location="/x">\nNever push.\n</skill>\n\nnow')

    found = [(passage.speaker, passage.text) for passage in cut(session).passages]

    assert found == [("human", "/skill:x now"), ("harness", "Never push.")]


def test_a_humans_shell_command_is_theirs_and_its_output_is_not(cut):
    session = Session().message("bashExecution", command="make", output="no rule", exitCode=2)

    found = [(passage.speaker, passage.text) for passage in cut(session).passages]

    assert found == [("human", "$ make"), ("tool", "no rule")]


def test_headings_mark_branches_queued_prompts_and_calls_without_a_result(cut):
    session = Session().turn("one")
    fork_point = session.leaf
    session.human("redis").leaf = fork_point
    session.human("sqlite").call("bash", None, command="sleep 9").queued("hurry")

    [snippet] = cut(session.provider_error("terminated")).snippets

    assert [line.split(" · ")[0] for line in snippet.split("\n") if line.startswith("##")][2:] == [
        "## [E3] human, abandoned branch",
        "## [E4] human",
        "## [E5] assistant, no result recorded",
        "## [E6] human, while the agent was working",
        "## [E7] harness, provider error",
    ]


def test_parallel_results_find_their_own_calls(cut):
    calls = [
        {"type": "toolCall", "id": n, "name": "bash", "arguments": {"command": n}} for n in "ab"
    ]
    session = Session().assistant(blocks=calls)
    for name in "ba":
        session.message("toolResult", toolCallId=name, content=f"{name} failed", isError=True)

    assert cut(session).texts == ["$ b\nb failed", "$ a\na failed"]


def test_arguments_nested_absurdly_deep_cost_only_themselves(cut, tmp_path):
    data = Session().call("tool", deep="HERE").human("next").encode()
    (tmp_path / "s").write_bytes(data.replace(b'"HERE"', b"[" * 1000 + b"]" * 1000))

    assert cut.pinned(cut.pin(tmp_path / "s")).texts[-1] == "next"


@pytest.mark.parametrize("detail", DETAILS)
def test_a_secret_reaches_no_file_wherever_it_stands(cut, detail):
    session = Session().human(TOKEN).assistant(TOKEN).bash(f"echo {TOKEN}", f"error: {TOKEN}")
    session.bash("env", f"A=1\0{TOKEN}", exit_code=1).call(TOKEN, TOKEN, **{TOKEN: [TOKEN]})
    session.edit(TOKEN, TOKEN, f"{TOKEN} ").provider_error(TOKEN).human("and?")
    session.message("bashExecution", command=TOKEN, output=TOKEN, exitCode=1)
    session.entry("compaction", summary=TOKEN).entry("custom_message", content=TOKEN)

    made = cut(session, detail=detail)

    assert TOKEN[4:] not in made.everything
    assert len(set(placeholders(made.everything))) == 1


def test_a_secret_is_redacted_before_shortening_can_halve_it(cut):
    session = Session()
    for padding in range(0, 300, 7):
        session.bash(f"{'.' * padding}{TOKEN},{'.' * (300 - padding)}")

    everything = cut(session).everything

    assert "left out" in everything
    assert TOKEN[:7] not in everything
    assert TOKEN[-5:] not in everything


def test_a_line_break_in_a_tools_arguments_hides_no_secret(cut):
    session = Session().call("run", script="cd db\nmysql -u root -ptulip42 shop")

    assert "tulip42" not in cut(session).everything


def test_redaction_can_be_turned_off(cut):
    assert cut(Session().human(TOKEN), redact=False).texts == [TOKEN]


def test_a_prompt_after_a_turn_that_died_was_not_sent_during_work(cut):
    session = Session().human("Go").bash("ls").queued("use pnpm").call("bash", None, command="make")
    [snippet] = cut(session.at("2026-03-10T18:00:00Z").human("Are you there?")).snippets

    assert "human, while the agent was working · 2026-03-10 12:00Z\n\n    use pnpm" in snippet
    assert "human · 2026-03-10 18:00Z\n\n    Are you there?" in snippet


@pytest.mark.parametrize(("error", "outcome"), [("No such file", "ok"), ("x is null", "error")])
def test_a_scripts_calls_have_lines_and_the_failure_that_ends_it_is_one(cut, error, outcome):
    calls = ("bash", {"command": "ls"}, None), ("read", {"path": "a.py"}, "No such file")

    passages = cut(Session().human("Go").script(*calls, error=error)).passages[1:]

    assert [(p.text.splitlines()[0], p.outcome) for p in passages] == [
        ("$ ls", "ok"),
        ("read a.py", "error"),
        ('codemode {"code": "…"}', outcome),
    ]


def test_going_back_to_a_scripts_result_abandons_none_of_its_calls(cut):
    session = Session().human("Go").script(("bash", {"command": "ls"}, None))
    result = session.leaf
    session.assistant("Wrong.").leaf = result

    passages = cut(session.human("Again.")).passages

    assert [passage.text for passage in passages if passage.abandoned] == ["Wrong."]


@pytest.mark.parametrize("session", [ClaudeCode(), Codex(), Codex(turn_ids=False)])
def test_no_harness_is_still_at_work_hours_after_its_last_result(cut, session):
    session.human("Go").bash("ls").now += timedelta(hours=6)

    last = cut(session.human("Are you there?")).passages[-1]

    assert (last.text, last.follows) == ("Are you there?", "error")
