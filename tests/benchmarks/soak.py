"""Wears one daemon with connections and runs, and fails unless it stays the same size.

python tests/benchmarks/soak.py [--connections 10000] [--runs 200]
"""

import argparse
import json
import sys
import time
from itertools import count, cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.history import Session
from support.home import Home, confirmed
from support.waiting import wait_for

ROUNDS = 10
# Imports and caches fill during these, so growth counts from their end.
WARM_ROUNDS = 2
MOST_GROWTH_MB = 3
# Spare threads end after ten idle seconds, when the daemon next needs one.
SETTLING_SECONDS = 11
_numbers = count()


def _request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


def _open_and_cancel(raw):
    opened = raw.hello().call("run.open", requestKey=f"key-{next(_numbers)}")["result"]
    assert raw.call("run.cancel", run=opened["runId"])["result"]


VISITS = [
    lambda raw: raw.call("daemon.status")["result"],
    lambda raw: raw.hello().call("run.preview", selection={"allProjects": True})["result"],
    lambda raw: raw.hello().call("agent.attach", agentId=f"agent-{next(_numbers)}")["result"],
    _open_and_cancel,
    lambda raw: raw.hello().call("stats.query", range="all")["result"],
    lambda raw: raw.hello().call("run.show", run="/none")["error"],
    lambda raw: raw.hello().send(_request("project.list")),  # It leaves before the reply.
    lambda raw: raw.socket.sendall(b'{"jsonrpc": "2.0", "me'),
    lambda raw: raw.send("not JSON") or raw.read()["error"],
    lambda raw: None,
]


def run(home, number):
    """One in four is cancelled as it starts. The history grows with each."""
    home.add(Session("/home/dev/blog").turn(f"Write post {number}"), "latest.jsonl")
    with home.client() as client:
        id = confirmed(client).run_id
        client.run_prepare(run=id)
        if number % 4 == 3:
            assert client.run_cancel(run=id).state == "cancelled"
        else:
            assert client.run_watch(run=id).state == "completed"
            assert client.run_findings(run=id).findings


def measure(home, daemon):
    wait_for(lambda: not daemon.children())
    time.sleep(SETTLING_SECONDS)
    with home.client() as client:
        status = client.daemon_status()
        assert (status.runs, status.agents) == ([], [])
        time.sleep(0.5)
        return daemon.memory_info().rss / 1e6, daemon.num_fds(), daemon.num_threads()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--connections", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    visits, numbers, sizes = cycle(VISITS), count(), []
    connections, runs = options.connections // ROUNDS, options.runs // ROUNDS
    print("| Connections | Runs | Resident MB | Descriptors | Threads |\n|---|---|---|---|---|")
    with Home() as home:
        home.add_corrections()
        daemon = home.daemon()
        for done in range(1, ROUNDS + 1):
            for visit in islice(visits, connections):
                with home.raw() as raw:
                    visit(raw)
            for number in islice(numbers, runs):
                run(home, number)
            if done % WARM_ROUNDS == 0:
                sizes.append(measure(home, daemon))
                row = "| {:,} | {} | {:.1f} | {} | {} |"
                print(row.format(done * connections, done * runs, *sizes[-1]), flush=True)
    memory, descriptors, threads = (b - a for a, b in zip(sizes[0], sizes[-1], strict=True))
    if memory > MOST_GROWTH_MB or descriptors > 0 or threads > 0:
        sys.exit(f"It grew by {memory:.1f} MB, {descriptors} descriptors and {threads} threads.")


if __name__ == "__main__":
    main()
