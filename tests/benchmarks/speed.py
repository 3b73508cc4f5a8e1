"""Times minerd beside the floor, ccusage and agentsview: `make bench HISTORY=DIR`.

HISTORY is a folder of about 300 MB of Pi sessions. Its copy and the other histories are made in the
temporary folder, which needs room for twenty times as much. Times on the copy are medians of the
repeats, and the others are taken once. The files are in the page cache.
"""

import argparse
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import anyio
import histories
from measure import MINER, daemon, floor, peer, timed

STATS = "stats", "--range", "all"
PREVIEW = "preview", "--all-projects"
PREPARE = "prepare", "What recurs?", "--all-projects", "--yes"
MINE = "mine", "--all-projects", "--yes"
SEARCH = "search", "--all-projects", "xylophonist"
ARCHIVE = "archive", "on", "--yes"
PARTS = "base", "tenfold", "small", "images", "long", "clients"


def after_a_new_session(running, history):
    """The session is of the latest week, as one of today would be."""
    new = history / "benchmark-new-session.jsonl"
    histories.Session("/home/dev/new", datetime.now(UTC).isoformat()).turn("Add a test").write(new)
    try:
        return running.time(*MINE)
    finally:
        new.unlink()


def times_on(history, repeats, peers):
    times = defaultdict(list)
    os.sync()  # Or the floor would pay for the writing of the history.
    floor(history)
    for repeat in range(repeats):
        times["floor"].append(floor(history))
        for name in peers:
            if not (name == "agentsview" and repeat) and (seconds := peer(name, history)):
                times[name].append(seconds)
        with daemon(history) as running:
            times["cold catalog with statistics"].append(running.time(*STATS))
            for _ in range(3):
                times["warm preview"].append(running.time(*PREVIEW))
                times["warm stats"].append(running.time(*STATS))
            times["prepare"].append(running.time(*PREPARE))
        with daemon(history) as running:
            times["mine, from cold"].append(running.time(*MINE))
            times["mine, after one new session"].append(after_a_new_session(running, history))
            times["archive on"].append(running.time(*ARCHIVE))
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def report(title, history, repeats, peers):
    files = list(history.rglob("*.jsonl"))
    print(f"\n{title}: {sum(f.stat().st_size for f in files) / 1e6:,.0f} MB, {len(files):,} files")
    times = times_on(history, repeats, peers)
    for name, seconds in times.items():
        print(f"  {name:<30}{seconds:8.2f} s{seconds / times['floor']:7.1f} floors", flush=True)
    with daemon(history) as running:
        for work in MINE, STATS, SEARCH, ARCHIVE:
            with running.sampled():
                running.time(*work)
            print(f"  {f'largest process, to {work[0]}':<30}{running.peak_mb:8.0f} MB", flush=True)
        idle(running)


def idle(running, seconds=10):
    time.sleep(2)
    before = sum(running.process.cpu_times()[:2])
    time.sleep(seconds)
    share = (sum(running.process.cpu_times()[:2]) - before) / seconds
    print(
        f"  {'idle afterwards':<30}{running.process.memory_info().rss / 1e6:8.0f} MB, "
        f"{len(running.process.children())} workers, {share:.2%} CPU"
    )


def clients(history, count=100, pause=0.2):
    """Each client asks for the status five times a second, while a run is prepared."""
    latencies = []

    async def keep_asking(path, preparing, number):
        await anyio.sleep(pause * number / count)
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(path)
            while preparing.poll() is None:
                started, reply = time.perf_counter(), b""
                connection.sendall(b'{"jsonrpc":"2.0","id":1,"method":"daemon.status"}\n')
                while not reply.endswith(b"\n"):
                    await anyio.wait_readable(connection)
                    reply += connection.recv(1 << 16)
                latencies.append(time.perf_counter() - started)
                await anyio.sleep(pause)

    async def all_clients(path, preparing):
        async with anyio.create_task_group() as tasks:
            for number in range(count):
                tasks.start_soon(keep_asking, path, preparing, number)

    with daemon(history) as running:
        print("\nA fresh daemon")
        idle(running)
        status = statistics.median(running.time("status") for _ in range(10))
        python = statistics.median(timed([sys.executable, "-c", "pass"], {}) for _ in range(10))
        print(f"  {'miner status':<30}{status:8.3f} s  {status / python:.1f} x python -c pass")
        running.time(*PREVIEW)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([MINER, *PREPARE], env=running.environment, **quiet) as preparing:
            anyio.run(all_clients, str(running.home / "minerd.sock"), preparing)
    cuts = statistics.quantiles(latencies, n=100)
    print(
        f"  daemon.status while preparing, {count} clients, {len(latencies):,} requests: "
        f"median {cuts[49] * 1000:.1f} ms, p99 {cuts[98] * 1000:.1f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=lambda path: Path(path).resolve(strict=True))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--peers", nargs="*", default=["ccusage", "agentsview"])
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    if "clients" in arguments.only:
        clients(arguments.history)
    made = {
        "base": ("Base", lambda out: shutil.copytree(arguments.history, out)),
        "tenfold": (
            "Ten times as much",
            lambda out: histories.multiplied(arguments.history, out, 10),
        ),
        "small": ("Small sessions", lambda out: histories.small_sessions(out, 50_000)),
        "images": ("One session of images", lambda out: histories.one_session_of_images(out, 2e9)),
        "long": ("One long session", lambda out: histories.one_long_session(out, 200_000)),
    }
    for part, (title, make) in made.items():
        if part in arguments.only:
            with tempfile.TemporaryDirectory(prefix="minerd-history-") as folder:
                make(history := Path(folder, "history"))
                report(title, history, arguments.repeats if part == "base" else 1, arguments.peers)


if __name__ == "__main__":
    main()
