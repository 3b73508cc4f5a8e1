"""The 15 example cases of JSON-RPC 2.0, over a raw socket."""

import json
import socket
import sys

import pytest

from support import spec_server


def call(method, params=None, **id):
    return {"jsonrpc": "2.0", "method": method, **({"params": params} if params else {}), **id}


def result(value, id):
    return {"jsonrpc": "2.0", "result": value, "id": id}


def error(code, message, id=None):
    return {"jsonrpc": "2.0", "error": {"code": code, "message": message}, "id": id}


UNPARSED, INVALID = error(-32700, "Parse error"), error(-32600, "Invalid Request")
CASES = {
    "by position": (call("subtract", [42, 23], id=1), result(19, 1)),
    "by position, swapped": (call("subtract", [23, 42], id=2), result(-19, 2)),
    "by name": (call("subtract", {"subtrahend": 23, "minuend": 42}, id=3), result(19, 3)),
    "by name, swapped": (call("subtract", {"minuend": 42, "subtrahend": 23}, id=4), result(19, 4)),
    "notification": (call("update", [1, 2, 3, 4, 5]), None),
    "notification of an unknown method": (call("foobar"), None),
    "unknown method": (call("foobar", id="1"), error(-32601, "Method not found", "1")),
    "bad JSON": (json.dumps(call("foobar"))[:-2] + ', "params": "bar", "baz]', UNPARSED),
    "bad request": (call(1, "bar"), INVALID),
    "bad JSON in a batch": (f'[{json.dumps(call("sum", [1], id="1"))}, {{"method"]', UNPARSED),
    "empty batch": ([], INVALID),
    "batch of one bad member": ([1], [INVALID]),
    "batch of bad members": ([1, 2, 3], [INVALID] * 3),
    "mixed batch": (
        [
            call("sum", [1, 2, 4], id="1"),
            call("notify_hello", [7]),
            call("subtract", [42, 23], id="2"),
            {"foo": "boo"},
            call("foo.get", {"name": "myself"}, id="5"),
            call("get_data", id="9"),
        ],
        [
            result(7, "1"),
            result(19, "2"),
            INVALID,
            error(-32601, "Method not found", "5"),
            result(["hello", 5], "9"),
        ],
    ),
    "batch of notifications": ([call("notify_sum", [1, 2, 4]), call("notify_hello", [7])], None),
}


@pytest.fixture(scope="module")
def server(shared_home):
    process = shared_home.spawn(sys.executable, spec_server.__file__, shared_home.socket)
    assert process.stdout.readline() == "ready\n"
    yield shared_home
    process.kill()
    process.wait()


@pytest.mark.parametrize(("sent", "expected"), CASES.values(), ids=CASES)
def test_each_example_gives_the_specified_result(server, sent, expected):
    with server.raw() as raw:
        raw.send(sent if isinstance(sent, str) else json.dumps(sent))
        raw.socket.shutdown(socket.SHUT_WR)
        reply = raw.read()
        assert raw.read() is None
    for member in reply if isinstance(reply, list) else filter(None, [reply]):
        if "error" in member:
            data = member["error"].pop("data")
            assert data["kind"]
            assert data["hint"]
    assert reply == expected
