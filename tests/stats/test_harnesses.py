"""Claude Code's and Codex's copies count once in the statistics."""

from datetime import timedelta

import pytest

from support.harnesses import ClaudeCode, Codex
from support.tallied import Tallied

NOTICE = "<task-notification>done</task-notification>"


def totals(folder, *sessions):
    tallied = Tallied(folder)
    for number, session in enumerate(sessions):
        tallied.add(session, f"{number}.jsonl")
    cycles, calls, tools, tokens = tallied.counts(
        "responseCycles", "llmCalls", "toolCalls", "tokens"
    )
    return cycles, calls, tools, tokens["output"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "meanwhile", [lambda s: s, lambda s: s.queued("use pnpm"), lambda s: s.human(NOTICE)]
)
def test_a_claude_code_fork_made_after_a_compaction_counts_once(tmp_path, meanwhile, order):
    parent = ClaudeCode().human("Go").bash("ls")
    summarised = len(parent.records)
    fork = meanwhile(parent.compacted().bash("make")).assistant("Done.").fork().turn("More")
    del fork.records[:summarised]
    assert totals(tmp_path, *[parent, fork][::order]) == (2, 4, 2, 80)


@pytest.mark.parametrize("start", [0, 3])
def test_a_side_question_that_replays_its_parent_adds_only_itself(tmp_path, start):
    parent = ClaudeCode().human("Go", permissionMode="default").bash("ls").compacted().bash("make")
    parent.human(NOTICE).assistant("Noted.").turn("<command-message>ship</command-message>")
    aside = parent.fork().turn("By the way?")
    aside.records = [each | {"isSidechain": True, "agentId": "a"} for each in aside.records[start:]]
    assert totals(tmp_path, parent, aside) == (3, 5, 2, 100)


def test_subagents_that_start_alike_are_no_copies(tmp_path):
    twins = (ClaudeCode(isSidechain=True, agentId=id).turn("Count.") for id in "ab")
    assert totals(tmp_path, *twins) == (2, 2, 0, 40)


@pytest.mark.parametrize("turn_ids", [True, False])
def test_a_codex_subagent_whose_ids_tell_no_time_adds_only_its_own(tmp_path, turn_ids):
    class Untimed(Codex):
        def _timed_id(self):
            return f"id-{self._stamp()}"

    parent = Untimed(turn_ids=turn_ids).human("Go").bash("ls").assistant("Done.")
    child = parent.fork(source={"subagent": "other"}).turn("Count.")
    assert totals(tmp_path, parent, child) == (2, 3, 1, 60)


def test_a_response_with_a_short_id_counts_once_even_before_any_prompt(tmp_path):
    session = ClaudeCode().response({"type": "thinking"}, {"type": "text", "text": "Done."})
    for record in session.records:
        record["message"]["id"] = "msg_1"
    assert totals(tmp_path, session) == (0, 1, 0, 20)


def test_without_turn_ids_a_prompt_long_after_a_dead_turn_begins_a_cycle(tallied):
    session = Codex(turn_ids=False).human("Go").bash("ls").queued("And the tests.").bash("make")
    session.now += timedelta(hours=3)
    session.turn("Where were we?").turn("Thanks.")
    assert tallied.add(session).counts("responseCycles", "llmCalls") == (3, 4)
    tokens = tallied.view()["tokens"]

    assert tallied.add(session.fork(), "fork.jsonl").view()["tokens"] == tokens
