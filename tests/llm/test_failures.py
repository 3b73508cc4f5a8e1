import json

import pytest

from minerd.llm.failures import CallFailure, Program, process_failure
from minerd.processes.oneshot import ChildResult, Launch

PROGRAM = Program("agent", version="Update it.")
PROMPT = """\
# Your task

## [E1] human

    the rate limit of the café's ledger service is wrong, unknown option or not
    hunter2!

## [E2] harness

    Error: 401 Unauthorized, please log in again
"""


def failure_after(stderr):
    return process_failure(
        PROGRAM, ChildResult(status=1, stderr=stderr.encode()), Launch({}, None), PROMPT
    )


@pytest.mark.parametrize(
    "echo",
    [
        PROMPT,
        PROMPT[PROMPT.index("service is") :],
        "".join(f"> {line}\n" for line in PROMPT.splitlines()[:5]),
        json.dumps(PROMPT),
        '- [E1] "ledger service is wrong"',
    ],
    ids=["whole", "its end", "prefixed", "as JSON", "quoted in an answer"],
)
def test_an_echo_of_the_prompt_is_neither_shown_nor_taken_for_the_cause(echo):
    failure = failure_after(f"{echo}\nERROR: the provider is overloaded")
    assert failure.message.startswith("agent exited with status 1 (overloaded): ")
    assert failure.message.endswith("ERROR: the provider is overloaded")
    assert [
        word for word in ("caf", "ledger", "service", "hunter2") if word in failure.message
    ] == []


def test_an_error_that_the_history_holds_too_still_has_its_cause():
    failure = failure_after("Error: 401 Unauthorized, please log in again")
    assert (failure.next_step, "(authentication)" in failure.message) == ("stop", True)


@pytest.mark.parametrize(
    ("said", "step"),
    [
        ("You have hit your ChatGPT usage limit (plus plan). Try again in ~97 min.", "stop"),
        ("You've hit your weekly limit · resets Monday", "stop"),
        ("429 Server is temporarily limiting requests (not your usage limit)", "wait"),
        ("You've hit your rate limit", "wait"),
    ],
)
def test_a_subscriptions_limit_is_not_waited_out_like_a_rate_limit(said, step):
    assert CallFailure.of(PROGRAM, "It failed", said).next_step == step
