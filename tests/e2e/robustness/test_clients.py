"""Clients that misbehave. Those that never read, and the limits, are in tests/rpc."""

import json

from support.home import confirmed
from support.waiting import wait_for


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


def test_half_a_line_holds_nobody_up_and_is_not_acted_on_when_its_client_leaves(shared_home):
    daemon = shared_home.daemon()
    with shared_home.raw() as slow, shared_home.raw() as leaving:
        slow.socket.sendall(request("daemon.status")[:20].encode())
        leaving.socket.sendall(request("daemon.stop")[:-1].encode())
        assert shared_home.daemon() == daemon
        slow.send(request("daemon.status")[20:])
        assert "result" in slow.read()
    assert shared_home.daemon() == daemon


def test_clients_that_vanish_mid_request_leave_no_descriptor_and_cost_no_work(shared_home):
    shared_home.add_corrections(1)
    daemon = shared_home.daemon()
    with shared_home.client() as client:
        run = confirmed(client).run_id
        for _ in range(20):
            with shared_home.raw() as raw:
                raw.hello().send(request("run.watch", run=run))
                assert "result" in raw.call("daemon.status")
        # The listener, this client and the event loop's own pair.
        wait_for(lambda: len(daemon.net_connections("unix")) <= 4)
        with shared_home.raw() as raw:
            raw.hello().send(request("run.prepare", run=run))
        assert client.run_watch(run=run).state == "completed"
