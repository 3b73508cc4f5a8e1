"""One client's run holds up neither the daemon nor another client."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from minerd_protocol import PROTOCOL_VERSION
from support.history import Session
from support.home import confirmed
from support.waiting import wait_for


def test_an_intake_whose_client_hung_up_blocks_no_restart(home):
    with home.client() as client:
        client.run_open()
        assert home.refusal("daemon", "restart")["kind"] == "run-active"
    wait_for(lambda: not home.json("status")["runs"])
    home.miner("daemon", "restart")


def test_an_absent_agent_keeps_its_intake_but_blocks_no_restart(home):
    with home.client("absent", os.getpid()) as client:
        run = client.run_open().run_id
    wait_for(lambda: not home.json("status")["agents"][0]["connections"])
    assert [each["runId"] for each in home.json("status")["runs"]] == [run]
    home.miner("daemon", "restart")


def test_a_client_can_return_to_its_intake_on_another_connection(home):
    home.add_corrections()
    with home.client() as client:
        run = client.run_open(request_key="mine").run_id
    for step in ("repeat", "select", "confirm"):
        wait_for(lambda: not home.json("status")["runs"])
        with home.client() as client:
            if step == "repeat":
                assert client.run_open(request_key="mine").run_id == run
            elif step == "select":
                selected = client.run_select(run=run, selection={"allProjects": True})
            else:
                client.run_confirm(run=run, coverage_id=selected.coverage_id)
    with home.client() as client:
        client.run_prepare(run=run)
        assert client.run_watch(run=run).state == "completed"


def test_slow_work_on_one_cut_holds_up_only_its_deletion(home):
    home.add_corrections()
    slow, other = home.mine(), home.mine()
    # Reading a pipe takes as long as the test wants.
    snippet = slow / "plan/T0001/snippet.md"
    text = snippet.read_bytes()
    snippet.rename(kept := home.path / "snippet")
    os.mkfifo(snippet)
    slow_id, other_id = (folder.name.rpartition("_")[2] for folder in (slow, other))
    with home.client() as reusing, ThreadPoolExecutor() as threads:
        reused = threads.submit(reusing.run_reuse, run=slow_id, goal="Why?", analyst="signals")
        with snippet.open("wb") as pipe:
            deletion = threads.submit(home.refusal, "delete", slow, "--confirm", slow_id)
            with home.client() as client:
                assert confirmed(client).state == "confirmed"
            home.miner("delete", other, "--confirm", other_id)
            kept.rename(snippet)
            pipe.write(text)
        assert reusing.run_watch(run=reused.result().run_id).state == "completed"
        assert deletion.result()["kind"] == "cut-in-use"


def test_a_run_is_found_by_its_id_without_reading_the_others(home):
    home.add_corrections()
    wanted, other = home.mine(), home.mine()
    # Whoever read this would wait for ever.
    (other / "run.json").unlink()
    os.mkfifo(other / "run.json")
    id = wanted.name.rpartition("_")[2]
    assert home.json("show", id[:8])["path"] == str(wanted)
    shutil.rmtree(other)
    for name in ("renamed", "misnamed_0123456789ab"):
        wanted = wanted.rename(wanted.with_name(name))
        assert home.json("show", id)["path"] == str(wanted)


def test_a_second_hello_keeps_the_agents_session_folder(home):
    Session().turn("Hello").write(home.path / "elsewhere/session.jsonl")
    home.daemon()
    with home.raw() as raw:
        hello = {"protocolVersion": PROTOCOL_VERSION, "environment": home.env}
        raw.call("daemon.hello", **hello)
        raw.call("agent.attach", agentId="a", sessionDir=str(home.path / "elsewhere"))
        raw.call("daemon.hello", **hello)
        assert "elsewhere" in json.dumps(raw.call("source.list")["result"])
