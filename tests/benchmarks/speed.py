"""Times minerd on a history, against the floor: one core running `orjson.loads` on every line.

    python tests/benchmarks/speed.py HISTORY_FOLDER [--repeats N]

Each figure is the median of the repeats. Every repeat has a fresh daemon and an empty catalog, with
the files in the page cache.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import orjson
import psutil

MINER = str(Path(sys.executable).with_name("miner"))
TARGETS = {"cold catalog": 3, "prepare": 4}
MEMORY_TARGET_MB = 200
STATUS_TARGET = 5


def floor(history):
    started = time.perf_counter()
    for path in history.rglob("*.jsonl"):
        with path.open("rb", buffering=1 << 20) as file:
            for line in file:
                try:  # noqa: SIM105 - a context manager would raise the floor.
                    orjson.loads(line)
                except orjson.JSONDecodeError:
                    pass
    return time.perf_counter() - started


def timed(command, environment):
    started = time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


@contextmanager
def daemon(history):
    with tempfile.TemporaryDirectory(prefix="minerd-") as home:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "MINERD_HOME": home,
            "PI_CODING_AGENT_SESSION_DIR": str(history),
        }
        start = [MINER, "daemon", "start", "--json"]
        pid = orjson.loads(subprocess.check_output(start, env=environment))["daemon"]["pid"]
        os.sync()  # Or the flush of the cut would pay for what the last repeat wrote.
        try:
            yield environment, psutil.Process(pid)
        finally:
            timed([MINER, "daemon", "stop"], environment)


def peak_memory(history):
    """The kernel's high-water mark, in MB, of the largest process in a whole run."""
    peak, finished = 0, threading.Event()
    with daemon(history) as (environment, process):

        def sample():
            nonlocal peak
            while not finished.wait(0.01):
                with suppress(psutil.Error, OSError, IndexError):
                    for each in [process, *process.children()]:
                        status = Path(f"/proc/{each.pid}/status").read_text()
                        peak = max(peak, int(status.split("VmHWM:")[1].split()[0]))

        sampler = threading.Thread(target=sample)
        sampler.start()
        timed([MINER, "mine", "--all-projects", "--yes"], environment)
        finished.set()
        sampler.join()
    return peak * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("history", type=lambda path: Path(path).resolve(strict=True))
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    history, times = arguments.history, defaultdict(list)
    floor(history)
    for _ in range(arguments.repeats):
        times["floor"].append(floor(history))
        with daemon(history) as (environment, _):
            for name, command in {
                "cold catalog": ["preview", "--all-projects"],
                "warm preview": ["preview", "--all-projects"],
                "prepare": ["prepare", "What recurs?", "--all-projects", "--yes"],
            }.items():
                times[name].append(timed([MINER, *command], environment))
            for _ in range(10):
                times["status"].append(timed([MINER, "status"], environment))
                times["python -c pass"].append(timed([sys.executable, "-c", "pass"], environment))
        with daemon(history) as (environment, _):
            whole = [MINER, "mine", "--all-projects", "--yes"]
            times["mine, from cold"].append(timed(whole, environment))

    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    size = sum(path.stat().st_size for path in history.rglob("*.jsonl"))
    print(f"{size / 1e6:.0f} MB, {os.cpu_count()} cores, Python {sys.version.split()[0]}")
    for name, seconds in medians.items():
        base = "python -c pass" if name in ("status", "python -c pass") else "floor"
        target = STATUS_TARGET if name == "status" else TARGETS.get(name)
        note = f" (target {target})" if target else ""
        print(f"{name:<16}{seconds:8.3f} s {seconds / medians[base]:6.2f} x {base}{note}")
    print(f"{'largest process':<16}{peak_memory(history):8.0f} MB (target {MEMORY_TARGET_MB})")


if __name__ == "__main__":
    main()
