"""What an analyst sees of Claude Code's and Codex's sessions."""

import uuid
from datetime import datetime

import pytest

from minerd.cut.phrases import INTERRUPTED
from support.harnesses import REJECTED, ClaudeCode, Codex

either = pytest.mark.parametrize("harness", [ClaudeCode, Codex, lambda: Codex(turn_ids=False)])


def by_human(made):
    return [passage.text for passage in made.passages if passage.speaker == "human"]


@either
def test_a_fork_adds_only_what_is_its_own(cut, harness):
    parent = harness().turn("yes").human("yes").bash("make", "no", 2).aborted()
    child = parent.fork().turn("left")
    made = cut(parent, child, child.fork().turn("further"), parent.fork().turn("right"))
    assert sorted(by_human(made)) == [INTERRUPTED, "further", "left", "right", "yes", "yes"]
    assert made.texts.count("$ make\nno") == 1


def test_the_same_words_in_two_sessions_are_no_copies(cut):
    later = "2026-03-10T12:00:01Z"
    sessions = [ClaudeCode(), ClaudeCode(start=later), Codex(), Codex(), Codex(turn_ids=False)]
    made = cut(*(session.turn("yes") for session in sessions), Codex(turn_ids=False).turn("yes"))
    assert made.texts == ["yes", "Done."] * 6


def test_history_that_claude_code_1_stamped_anew_counts_once(cut):
    parent = ClaudeCode(version="1.0.60").human("Go").bash("ls").aborted().turn("Go")
    resumed = parent.fork()
    for record in resumed.records:
        record.update(uuid=str(uuid.uuid4()), timestamp="2026-03-11T09:00:00Z", parentUuid="lost")
    resumed.now = datetime.fromisoformat("2026-03-11T09:00:00Z")
    assert by_human(cut(parent, resumed.turn("Go"))) == ["Go", INTERRUPTED, "Go", "Go"]


def test_a_codex_forks_copies_keep_their_day_without_the_parent(cut):
    fork = Codex().turn("old").fork().turn("new")
    next_day = int(datetime.fromisoformat("2026-03-11T00:00:00Z").timestamp() * 1000)
    assert by_human(cut(fork)) == ["old", "new"]
    assert by_human(cut(fork, window=range(next_day, 1 << 62))) == ["new"]


def test_parallel_calls_keep_their_results_and_abandon_nothing(cut):
    first, second = ClaudeCode.use("Bash", command="a"), ClaudeCode.use("Bash", command="b")
    session = ClaudeCode().human("Go").response(first, second)
    callers = [record["uuid"] for record in session.records[1:]]
    session.result(second, "", parentUuid=callers[1]).result(first, "", parentUuid=callers[0])
    made = cut(session.assistant("Done.").compacted().turn("More"))
    assert [(p.text, p.outcome) for p in made.passages[1:3]] == [("$ b", "ok"), ("$ a", "ok")]
    assert not any(passage.abandoned for passage in made.passages)


def test_a_rewind_marks_what_it_took_back(cut):
    claude = ClaudeCode().turn("one")
    kept = claude.leaf
    claude.turn("two").turn("three").leaf = kept
    claude.human("<command-name>/model</command-name>").turn("four")
    codex = Codex().turn("one").turn("two").human("three").bash("ls").queued("and").assistant("So.")
    codex.event("thread_rolled_back", num_turns=2).event("thread_rolled_back", num_turns=1)
    for session in (claude, codex.turn("four")):
        prompts = [p for p in cut(session).passages if p.speaker == "human"]
        assert [p.text for p in prompts if not p.abandoned] == ["one", "four"]
        assert prompts[-1].follows == "rewind"


def test_a_rejection_is_one_act_of_the_human_followed_by_their_reason(cut):
    first, second = ClaudeCode.use("Bash", command="a"), ClaudeCode.use("Bash", command="b")
    session = ClaudeCode().human("Go").response(first, second)
    session.result(first, REJECTED, True).result(second, REJECTED, True).aborted()
    reason = f"{REJECTED} To tell you how to proceed, the user said:\nnever push"
    made = cut(session.human("Again").call("Bash", reason, failed=True, command="git push"))
    assert made.texts == [
        *["Go", "$ a", INTERRUPTED, "$ b"],
        *["Again", "$ git push", INTERRUPTED, "never push"],
    ]
    assert (made.passages[-1].speaker, made.passages[-1].follows) == ("human", "interruption")


def test_a_call_that_codex_was_refused_is_one_act_of_the_human(cut):
    session = Codex().human("Go").call("shell", "exec command rejected by user", {"command": "a"})
    assert cut(session.aborted()).texts == ["Go", "$ a", INTERRUPTED]


def test_an_interruption_is_the_humans_after_a_notice_but_not_in_a_subagent(cut):
    parent = ClaudeCode().turn("Go").human("<task-notification>ok</task-notification>").aborted()
    child = ClaudeCode(isSidechain=True, agentId="a1").human("Count.").aborted()
    assert by_human(cut(parent, child)) == ["Go", INTERRUPTED]


def test_a_shell_command_and_its_output_are_two_records(cut):
    session = ClaudeCode().turn("Go").human("<bash-input>make</bash-input>")
    session.human("<bash-stdout>a &lt; b</bash-stdout><bash-stderr></bash-stderr>")
    shown = [(p.speaker, p.text) for p in cut(session, detail="full").passages[2:]]
    assert shown == [("human", "$ make"), ("tool", "a < b")]


def test_a_command_that_fails_while_it_is_waited_for_is_named(cut):
    running = "Wall time: 1.0 seconds\nProcess running with session ID 7\nOutput:\n"
    ended = "Wall time: 1.0 seconds\nProcess exited with code 1\nOutput:\n1 failed"
    session = Codex().human("Go").call("exec_command", running, {"cmd": "pytest"})
    session.call("write_stdin", running, {"session_id": 7})
    last = cut(session.call("write_stdin", ended, {"session_id": 7})).passages[-1]
    assert (last.action, last.exit_code) == ("shell", 1)
    assert last.text == "$ pytest ⏎ # waiting for the command that was started earlier\n1 failed"
    assert (last.command, last.waits, last.content) == ("pytest", True, "1 failed")


def test_a_patch_names_all_its_files(cut):
    patch = "*** Begin Patch\n*** Update File: a\n-x\n+y\n*** Delete File: b\n*** End Patch"
    made = cut(Codex().human("Go").call("apply_patch", "", patch))
    assert made.texts[1] == "edit a (-1 +1 lines, with b)"


def test_records_that_name_no_parents_abandon_nothing(cut):
    session = ClaudeCode(parentUuid=None).turn("one").turn("two")
    assert not any(passage.abandoned for passage in cut(session).passages)
    linked = ClaudeCode().turn("one").human("two", parentUuid=None)
    assert [passage.abandoned for passage in cut(linked).passages] == [True, True, False]


def test_what_claude_code_1_left_unanswered_counts_once_when_it_is_resumed(cut):
    parent = ClaudeCode(version="1.0.60").turn("Go").human("More").aborted()
    made = cut(parent, parent.fork().turn("More"))
    assert by_human(made) == ["Go", "More", INTERRUPTED, "More"]


def test_the_human_interrupts_a_session_that_began_with_their_approved_plan(cut):
    session = ClaudeCode().human("Implement the following plan: ...", planContent="...")
    assert by_human(cut(session.bash("ls").aborted())) == [INTERRUPTED]


def test_a_script_is_shown_as_the_commands_that_it_ran(cut):
    source = 'for (const cmd of ["ls", "make"]) text(await tools.exec_command({cmd}))'
    printed = {"exit_code": 0, "output": ""}, {"exit_code": 2, "output": "no"}
    assert cut(Codex().human("Go").script(source, *printed)).texts == ["Go", "$ ls", "$ make\nno"]
