"""What came of the human's prompts, and how sure that is."""

import math
import random

import pytest

from minerd.stats import intervals
from support.harnesses import REJECTED, Codex
from support.history import Session
from support.spending import SONNET, Spender

FIGURES = ("interruptions", "rejectedCalls", "toolErrors", "medianCost", "medianDurationMs")


def scored(tallied, make, sessions=5):
    for number in range(sessions):
        for part, session in enumerate(make(f"2026-04-{10 + number}T12:00:00Z")):
            tallied.add(session, f"{number}-{part}.jsonl")
    return tallied.part("scorecard")


def values(row):
    return [row[name] and row[name]["value"] for name in FIGURES]


def ten_prompts(start):
    session = Spender(start=start)
    session.human("stopped").tool("Grep", "x", new=100_000).aborted()
    session.human("rejected").tool("Edit", REJECTED, failed=True, new=100_000).aborted()
    session.human("errors").tool("Edit", "No.", failed=True).tool("Grep", "No.", failed=True)
    session.tool("Edit", "Cancelled: parallel tool call", failed=True).spend(new=100_000)
    session.human("a typo").aborted()
    for _ in range(6):
        session.ask(new=100_000)
    session.human("delegated")
    subagent = session.subagent().human("look").tool("Grep", "No.", failed=True)
    subagent.spend(new=1_000_000, model="claude-haiku-4-5")
    return session.pause(1).spend(new=100_000), subagent


def test_the_figures_are_of_answered_prompts_and_a_subagent_adds_only_its_cost(tallied):
    card = scored(tallied, ten_prompts)

    (model,), (harness,) = card["models"], card["harnesses"]
    assert (model["name"], model["prompts"], model["sessions"]) == (f"anthropic/{SONNET}", 50, 5)
    assert values(model) == pytest.approx([10, 10, 20, 0.3, 3000])
    assert model["meanCost"] == pytest.approx(0.4)
    assert model["interruptions"]["low"] < 10 < model["interruptions"]["high"]
    assert harness == model | {"name": "claude-code"}


def test_too_few_sessions_give_no_figure_however_many_prompts(tallied):
    (row,) = scored(tallied, ten_prompts, sessions=4)["models"]
    assert (row["prompts"], values(row)) == (40, [None] * 5)


def test_codex_and_pi_are_scored_alike(tallied):
    def make(start):
        codex, pi = Codex(start=start), Session(start=start)
        codex.human("stopped").bash("sleep 9").aborted()
        codex.human("rejected").call("exec_command", "rejected by user", {"cmd": "rm x"}).aborted()
        pi.human("stopped").call("bash", "Command aborted", failed=True, command="x").aborted()
        pi.human("stopped").aborted("I will")
        for session in (codex, pi):
            session.human("fails").bash("make", exit_code=2).assistant("Done.")
            for number in range(7):
                session.turn(f"plain {number}")
        return codex, pi

    rows = {row["name"]: values(row)[:3] for row in scored(tallied, make)["harnesses"]}
    assert rows == {"codex": [10, 10, 10], "pi": [20, 0, 10]}


def test_a_codex_subagent_counts_towards_its_parents_session(tallied):
    parent = Codex().human("go")
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}}
    child = Codex(start=parent._stamp(), source=source).turn("look")
    tallied.add(parent.assistant("Done.")).add(child, "child.jsonl")

    assert [row["llmCalls"] for row in tallied.part("sessions")["dearest"]] == [2]
    assert [row["prompts"] for row in tallied.part("scorecard")["models"]] == [1]


def test_independent_prompts_get_wilsons_interval():
    found = intervals.share([[1] + [0] * 9] * 10)
    assert (found.low, found.high) == pytest.approx((5.523, 17.437), abs=0.001)


@pytest.mark.parametrize(
    ("method", "draw", "truth"),
    [
        (intervals.share, lambda chance, mood: chance.random() < 0.3 * mood, 15),
        (intervals.rate, lambda chance, mood: (chance.random() < 0.3 * mood) * 4, 60),
        (intervals.median, lambda chance, mood: math.exp(chance.gauss(3 * mood - 1.5, 1)), 1),
    ],
    ids=["share", "rate", "median"],
)
def test_intervals_hold_the_truth_though_sessions_differ(method, draw, truth):
    chance, held = random.Random(7), 0
    for _ in range(400):
        moods = [chance.random() for _ in range(12)]
        found = method([[draw(chance, m) for _ in range(chance.randint(2, 30))] for m in moods])
        held += found.low <= truth <= found.high
    assert 0.92 <= held / 400 <= 0.99
