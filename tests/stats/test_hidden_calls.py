"""Calls and tokens that a record does not show at its top."""

import copy

import pytest

from support.harnesses import ClaudeCode
from support.history import Session


def counts(input, output, **more):
    return {"input_tokens": input, "output_tokens": output, **more}


def with_iterations(*iterations):
    blocks = {"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Done."}
    session = ClaudeCode().human("Go").response(*blocks, model="claude-small")
    for record in session.records[1:]:
        record["message"]["usage"] = counts(3, 10, iterations=iterations)
    return session


@pytest.mark.parametrize(
    ("iterations", "expected"),
    [
        (
            [
                counts(2, 4, type="message"),
                counts(500, 9, type="advisor_message", model="claude-large"),
                counts(500, 9, type="advisor_message", model="claude-large"),
                counts(1, 6, type="message"),
            ],
            {"small": (3, 10), "large": (1000, 18)},
        ),
        ([counts(70, 5, type="compaction"), counts(3, 10, type="message")], {"small": (73, 15)}),
        (
            [
                counts(50, 2, type="message", model="claude-large"),
                counts(1, 4, type="message", model="claude-small"),
                counts(2, 6, type="fallback_message", model="claude-small"),
            ],
            {"small": (3, 10), "large": (50, 2)},
        ),
        ([counts(3, 10, type="message", model="claude-small-1"), None], {"small": (3, 10)}),
    ],
)
def test_iterations_outside_the_usage_count_once_under_their_model(tallied, iterations, expected):
    session = with_iterations(*iterations)
    tallied.add(session).add(session.fork(), "fork.jsonl")
    assert {
        row["model"].removeprefix("anthropic/claude-"): (
            row["tokens"]["input"],
            row["tokens"]["output"],
        )
        for row in tallied.part("models")
    } == expected
    assert tallied.counts("llmCalls") == (1,)


def relayed(session, id, inputs, *, stops=True):
    responses = [record["message"] for record in session.records if record["type"] == "assistant"]
    for message, input in zip(responses, inputs, strict=True):
        message |= {"id": id, "usage": counts(input, 0)}
        if stops:
            message["stop_reason"] = "end_turn" if "text" in message["content"][0] else "tool_use"
    return session


@pytest.mark.parametrize(
    ("id", "inputs", "stops"),
    [
        ("relay", [10, 20, 30], True),
        ("relay", [10, 20, 30], False),
        ("relay", [0, 0, 0], True),
        ("msg_one_id_for_every_response", [10, 20, 30], True),
    ],
)
def test_responses_with_one_id_are_told_apart(tallied, id, inputs, stops):
    session = ClaudeCode().human("Go").bash("ls").bash("pwd").assistant("Done.")
    relayed(session, id, inputs, stops=stops)
    session.records += copy.deepcopy(session.records[1:])  # They are written a second time.
    tallied.add(session).add(session.fork(), "fork.jsonl")
    assert tallied.counts("llmCalls", "toolCalls") == (3, 2)
    assert tallied.view()["tokens"]["input"] == sum(inputs)


@pytest.mark.parametrize(
    ("id", "inputs", "stops"),
    [
        ("relay", [10, 10], True),
        ("msg_7", [0, 10], False),
        ("chatcmpl-0123456789abcdef", [12, 10], False),
    ],
)
def test_a_result_in_the_midst_of_a_response_does_not_split_it(tallied, id, inputs, stops):
    tallied.add(relayed(ClaudeCode().human("Go").bash("ls").bash("pwd"), id, inputs, stops=stops))
    assert tallied.counts("llmCalls", "toolCalls") == (1, 2)


def test_a_scripts_calls_count_beside_it_and_once(tallied):
    session = (
        Session()
        .human("Go")
        .script(
            ("read", {"path": "skill://glazing"}, None),
            ("bash", {"command": "make"}, "no rule\n\nCommand exited with code 2"),
            ("bash", {"command": "make"}, None),
        )
    )
    tallied.add(session).add(session.assistant("Done.")).add(session.fork(), "fork.jsonl")
    assert tallied.counts("toolCalls", "toolErrors", "skillActivations") == (4, 1, 1)
    assert {row["tool"]: row["calls"] for row in tallied.part("tools")} == {
        "codemode": 1,
        "read": 1,
        "bash": 2,
    }


@pytest.mark.parametrize(
    ("path", "skills"),
    [
        ("skill://glazing", ["glazing"]),
        ("skill://glazing/SKILL.md", ["glazing"]),
        ("skill://glazing:1-50:raw", ["glazing"]),
        ("skill://kiln:glazing", ["kiln:glazing"]),
        ("skill://glazing/notes/cones.md", []),
        ("skill://", []),
    ],
)
def test_a_read_of_a_skills_address_loads_it(tallied, path, skills):
    tallied.add(Session().human("Go").call("read", path=path))
    assert [row["skill"] for row in tallied.part("skills") if row["byModel"]] == skills


def test_oh_my_pis_side_calls_add_their_tokens(tallied):
    tallied.add(Session().turn("Go").entry("model_usage", model="tiny", usage={"input": 7}))
    assert (tallied.view()["tokens"]["input"], *tallied.counts("llmCalls")) == (7, 1)
