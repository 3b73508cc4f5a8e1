"""The real daemon, as a raw socket sees it."""

import json
import os
import sys

import jsonschema
import pytest

from minerd_protocol import PROTOCOL_VERSION
from minerd_protocol.methods import METHODS
from support.home import confirmed
from support.waiting import wait_for


@pytest.fixture
def raw(shared_home):
    shared_home.daemon()
    with shared_home.raw() as raw:
        yield raw


def kind(reply):
    return reply["error"]["data"]["kind"]


def line(method, id, **params):
    return json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params})


def test_status_needs_no_handshake_and_other_methods_do(raw):
    assert raw.call("daemon.status")["result"]["daemon"]["protocolVersion"] == PROTOCOL_VERSION
    assert kind(raw.call("run.list")) == "handshake-required"
    assert raw.hello().call("run.list")["result"]["runs"] == []


def test_a_request_sent_right_behind_the_handshake_is_served(raw):
    raw.send(line("daemon.hello", 1, protocolVersion=PROTOCOL_VERSION) + "\n" + line("run.list", 2))
    assert ["result" in raw.read(), "result" in raw.read()] == [True, True]


@pytest.mark.parametrize(("offset", "remedy"), [(1, "miner daemon restart"), (-1, "Upgrade")])
def test_another_protocol_version_is_told_which_side_to_mend(raw, offset, remedy):
    reply = raw.call("daemon.hello", protocolVersion=PROTOCOL_VERSION + offset, novelty=True)
    assert kind(reply) == "version-mismatch"
    assert remedy in reply["error"]["data"]["hint"]
    assert "result" in raw.call("daemon.status")


def test_a_misspelt_param_is_refused_by_name(raw):
    reply = raw.hello().call("run.preview", selection={"allProject": True})
    assert reply["error"]["code"] == -32602
    assert "selection.allProject" in reply["error"]["message"]


def test_a_null_id_is_answered_and_bytes_that_are_not_utf8_are_a_parse_error(raw):
    raw.send(line("daemon.status", None))
    assert "result" in raw.read()
    raw.send(b'"\xff"')
    assert raw.read()["error"]["code"] == -32700


def test_the_openrpc_document_describes_every_method_and_the_real_results(raw):
    document = raw.call("rpc.discover")["result"]
    described = {method["name"]: method for method in document["methods"]}
    assert described.keys() == METHODS.keys()
    schema = described["daemon.status"]["result"]["schema"] | {"components": document["components"]}
    jsonschema.validate(raw.call("daemon.status")["result"], schema)
    assert [(p["name"], p["required"]) for p in described["run.show"]["params"]] == [("run", True)]


def test_a_thousand_pipelined_requests_are_all_answered(raw):
    for start in range(0, 1000, 200):
        raw.send("\n".join(line("daemon.status", id) for id in range(start, start + 200)))
        assert all("result" in raw.read() for _ in range(200))


def test_an_overlong_line_is_refused_by_the_limits_name_and_the_connection_goes_on(home):
    home.configure("max_request_bytes = 100_000")
    home.daemon()
    with home.raw() as raw:
        raw.send("x" * 500_000)
        assert raw.read()["error"]["data"]["setting"] == "max_request_bytes"
        assert "result" in raw.call("daemon.status")


def test_a_line_of_too_many_values_is_refused_unparsed_but_commas_in_text_are_free(raw):
    raw.send(line("daemon.status", 1, many=[{}] * 200_000))
    assert raw.read()["error"]["data"]["setting"] == "max_request_values"
    assert "result" in raw.call(
        "daemon.hello", protocolVersion=PROTOCOL_VERSION, environment={"A": '",' * 300_000}
    )


def test_thousands_of_faults_in_one_request_are_only_counted(raw):
    reply = raw.hello().call("run.preview", selection={"projects": [1] * 5000})
    assert reply["error"]["message"] == "Invalid params, with 5000 faults."


def test_requests_on_one_connection_overlap_up_to_the_limit(home):
    home.configure("max_requests_in_flight = 3")
    home.add_corrections()
    with home.client() as client, home.raw() as raw:
        run = confirmed(client).run_id
        raw.hello()
        raw.send(line("run.watch", "a", run=run) + "\n" + line("run.watch", "b", run=run))
        assert "result" in raw.call("daemon.status")
        raw.send(line("run.watch", "c", run=run))
        assert raw.call("daemon.status")["error"]["data"]["setting"] == "max_requests_in_flight"
        client.run_cancel(run=run)
        assert {raw.read()["id"] for _ in "abc"} == set("abc")


def test_a_connection_past_the_limit_is_told_so(home):
    home.configure("max_connections = 1")
    daemon = home.spawn("minerd")
    daemon.stderr.readline()
    with home.client():
        assert home.refusal("status")["data"]["setting"] == "max_connections"


def test_a_client_that_stops_reading_is_dropped_and_slows_nobody(home):
    home.configure("client_stall_seconds = 0.3")
    with home.client() as client, home.raw() as deaf:
        deaf.send("\n".join(line("rpc.discover", id) for id in range(20)))
        assert client.daemon_status().runs == []
        wait_for(lambda: any(event["event"] == "connection.dropped" for event in home.log()))
        assert client.daemon_status().runs == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can connect as another user")
def test_a_peer_of_another_uid_is_refused_even_if_the_socket_is_opened_up(home):
    home.daemon()
    for path in (home.path, home.minerd, home.socket):
        path.chmod(0o777 if path == home.socket else 0o755)
    script = (
        "import os, socket, sys; os.setuid(65534); s = socket.socket(socket.AF_UNIX);"
        "s.connect(sys.argv[1]); print(s.makefile().read())"
    )
    reply = json.loads(home.spawn(sys.executable, "-c", script, home.socket).communicate()[0])
    assert kind(reply) == "not-private"
