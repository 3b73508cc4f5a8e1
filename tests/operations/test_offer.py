"""`run.offer`, with which a run of the free rules ends."""

import shutil

import pytest

from minerd.base.prices import PriceList
from minerd_protocol._wording.goals import STANDING_GOAL
from support.history import Session
from support.model import without_agent_programs

MODEL = "claude-sonnet-4-5"


@pytest.fixture(scope="module")
def run(shared_home):
    """It has more tasks than a sample takes."""
    without_agent_programs(shared_home)
    for day in range(1, 29):
        session = Session(f"/home/dev/p{day}", f"2026-03-{day:02}T12:00:00Z")
        for turn in range(5 + day % 4):
            session.turn(f"Add feature {day}.{turn}, " + "with care " * 9, "It is added. " * 60)
        for record in session.records[1:]:
            if "model" in record["message"]:
                record["message"]["model"] = MODEL
        shared_home.add(session)
    return shared_home.mine()


def test_with_no_model_installed_it_names_those_to_choose_from_and_is_near_the_true_size(
    shared_home, run
):
    with shared_home.client() as client:
        offer = client.run_offer(run=str(run))
        narrowed = client.run_reuse(
            run=str(run), goal=offer.goal, detail=offer.detail, analyst="signals"
        )
        client.run_watch(run=narrowed.run_id)
        exact = client.run_offer(run=narrowed.run_id)
    assert (offer.goal, offer.detail, offer.cost) == (STANDING_GOAL, "prompts", None)
    assert offer.missing == ["pi", "claude", "codex"]
    assert offer.input_tokens == pytest.approx(exact.input_tokens, rel=0.1)
    assert exact.input_tokens > narrowed.cut.tokens


def test_an_installed_program_is_priced_by_the_historys_model_and_never_started(
    shared_home, run, tmp_path
):
    (tmp_path / "claude").write_text(f"#!/bin/sh\n: > {tmp_path}/started\n")
    (tmp_path / "claude").chmod(0o755)
    path = {"PATH": f"{shared_home.env['PATH']}:{tmp_path}"}
    *said, command = shared_home.miner("show", run, env=path).stdout.splitlines()
    with shared_home.client() as client:
        offer = client.run_offer(run=str(run))
    cost = PriceList({}).ordinary(MODEL).of(offer.input_tokens, offer.output_tokens)
    assert f"about ${cost:.2f} at the list prices of fake/{MODEL}" in " ".join(said)
    assert command == f"  miner reuse {run} '{STANDING_GOAL}' --detail prompts --analyst claude"
    assert not (tmp_path / "started").exists()


def test_the_findings_are_shown_even_if_the_cut_is_gone(shared_home, run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "copy", ignore=shutil.ignore_patterns("plan"))
    shown = shared_home.miner("show", copy).stdout
    assert ("summary.md" in shown, "miner reuse" in shown) == (True, False)
