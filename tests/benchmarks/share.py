"""Times `miner share` on one large session, which real Pi exports and a loopback server hands out.

    python tests/benchmarks/share.py SESSION_FILE [--megabytes N] [--repeats N]

The session's entries are repeated until it has that size. Each figure is the median of the repeats.
"""

import argparse
import json
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.gists import github, pi_export
from support.home import BIN, Home

COMMANDS = {
    "download, print all": ["--no-cache"],
    "cached, print all": [],
    "cached, --header": ["--header"],
}


def grown(path, size):
    header, *entries = map(json.loads, path.read_bytes().splitlines())
    lines, parent = [json.dumps(header | {"version": 3})], None
    for entry in cycle(entries):
        id = f"{len(lines):08x}"
        lines.append(json.dumps(entry | {"id": id, "parentId": parent}, separators=(",", ":")))
        parent, size = id, size - len(lines[-1])
        if size <= 0:
            break
    return "\n".join([*lines, ""]).encode()


def sample_memory(daemon, peaks, finished):
    while not finished.wait(0.02):
        with suppress(psutil.Error, OSError, IndexError):
            for each in [daemon, *daemon.children()]:
                status = Path(f"/proc/{each.pid}/status").read_text()
                name = "daemon" if each is daemon else "worker"
                peaks[name] = max(peaks[name], int(status.split("VmHWM:")[1].split()[0]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("session", type=Path)
    parser.add_argument("--megabytes", type=int, default=50)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    times, peaks, finished = defaultdict(list), defaultdict(int), threading.Event()
    with Home() as home, github() as server:
        session = grown(arguments.session, arguments.megabytes * 1_000_000)
        id = server.publish(pi_export(session, home.path))
        home.env["MINERD_GITHUB_API"] = server.api.url
        watching = (home.daemon(), peaks, finished)
        threading.Thread(target=sample_memory, args=watching, daemon=True).start()
        for _ in range(arguments.repeats):
            for name, flags in COMMANDS.items():
                started = time.perf_counter()
                command = [BIN / "miner", "share", id, *flags]
                subprocess.run(command, env=home.env, stdout=subprocess.DEVNULL, check=True)
                times[name].append(time.perf_counter() - started)
        finished.set()
        printed = home.miner("share", id, "--entries").stdout.splitlines()
        assert list(map(json.loads, printed)) == list(map(json.loads, session.splitlines()[1:]))
    for name, seconds in times.items():
        print(f"{name:<22}{statistics.median(seconds):6.2f} s")
    for name, kibibytes in peaks.items():
        print(f"{'peak of the ' + name:<22}{kibibytes * 1024 / 1e6:6.0f} MB")


if __name__ == "__main__":
    main()
