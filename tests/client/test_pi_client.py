"""The extension's JSON-RPC client, run by Node, against what the Python client does."""

import json
import socket
import threading
from contextlib import suppress

import pytest

from minerd_client.cli.hosts.pi import EXTENSION
from minerd_protocol._places import Places
from minerd_protocol.errors import DaemonUnavailable, LimitExceeded, RunNotFound
from support.model import NODE_BIN

PRELUDE = f"""
import {{ Daemon, keepingAlive }} from "{EXTENSION.as_uri()}/daemon.ts";
import {{ places }} from "{EXTENSION.as_uri()}/launch.ts";
const greeting = {{ hello: {{ protocolVersion: 1 }}, attach: {{ agentId: "node" }} }};
const daemon = new Daemon(greeting, () => {{}}, () => {{}});
const outcome = (call) => call.then(() => "answered", (error) => [error.kind, error.code]);
"""


def in_node(home, body, env=None):
    """Returns what the body of an async function returns."""
    work = f"keepingAlive((async () => {{ {body} }})())"
    script = f"{PRELUDE} console.log(JSON.stringify(await {work}));"
    node = home.spawn(NODE_BIN / "node", "--input-type=module", "--eval", script, env=env)
    printed, complaint = node.communicate()
    assert node.returncode == 0, complaint
    return json.loads(printed)


def test_a_refusal_keeps_its_kind_and_code(shared_home):
    shared_home.daemon()
    refusal = in_node(shared_home, 'return outcome(daemon.call("run.show", { run: "abc" }));')
    assert refusal == [RunNotFound.kind, RunNotFound.code]


def test_a_line_that_is_refused_unread_fails_its_own_request_and_no_later_one(home):
    home.configure("max_request_bytes = 10_000")
    home.daemon()
    outcomes = in_node(
        home,
        """const connection = await daemon.attach(false);
        const long = connection.call("run.show", { run: "x".repeat(20_000) });
        const short = connection.call("daemon.status", {});
        return Promise.all([short, long].map(outcome));
        """,
    )
    assert outcomes == ["answered", [LimitExceeded.kind, LimitExceeded.code]]


def test_both_clients_give_up_after_as_many_lost_connections(home):
    home.configure("")
    accepted = []

    def hang_up_on_each(server):
        with suppress(OSError):
            while True:
                with server.accept()[0] as connection:
                    accepted.append(connection.recv(1 << 16))

    with socket.create_server(str(home.socket), family=socket.AF_UNIX) as server:
        threading.Thread(target=hang_up_on_each, args=[server], daemon=True).start()
        try:
            with pytest.raises(DaemonUnavailable):
                home.client()
            by_python = len(accepted)
            in_node(home, 'return outcome(daemon.call("run.list", {}));')
        finally:
            server.shutdown(socket.SHUT_RDWR)
    assert (by_python, len(accepted) - by_python) == (4, 4)


def test_both_clients_look_for_the_daemon_in_the_same_places(home, monkeypatch):
    environments = [
        {},
        {"MINERD_HOME": ""},
        {"MINERD_HOME": "/own/"},
        {"MINERD_HOME": "~/own"},
        {"MINERD_HOME": "near/../own"},
        {"MINERD_HOME": "/own", "XDG_RUNTIME_DIR": "/run", "XDG_STATE_HOME": "/state"},
        {"XDG_RUNTIME_DIR": "/run"},
        {"XDG_STATE_HOME": "/state/"},
        {"XDG_RUNTIME_DIR": "/run", "XDG_STATE_HOME": "/state"},
        {"XDG_RUNTIME_DIR": "relative", "XDG_STATE_HOME": ""},
    ]
    found = in_node(
        home,
        f"""return {json.dumps(environments)}.map((variables) => {{
          for (const name in process.env) if (name !== "HOME") delete process.env[name];
          Object.assign(process.env, variables);
          return places();
        }});""",
    )
    monkeypatch.chdir(home.path)
    monkeypatch.setenv("HOME", str(home.path))
    expected = [Places({"HOME": str(home.path), **variables}) for variables in environments]
    assert found == [{"socket": p.socket, "state": p.state, "lock": p.lock} for p in expected]
