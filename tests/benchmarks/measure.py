"""The stopwatch, the scratch daemon and the peers of the benchmarks."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import orjson
import psutil

MINER = str(Path(sys.executable).with_name("miner"))


def floor(history):
    """One core running `orjson.loads` on every line."""
    started = time.perf_counter()
    for path in history.rglob("*.jsonl"):
        with path.open("rb", buffering=1 << 18) as file:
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


@dataclass
class Daemon:
    home: Path
    environment: dict
    process: psutil.Process
    peak_mb: float = 0  # The kernel's high-water mark of its largest process so far.

    def time(self, *arguments):
        return timed([MINER, *arguments], self.environment)

    def sample(self):
        with suppress(psutil.Error, OSError, IndexError):
            for each in [self.process, *self.process.children()]:
                status = Path(f"/proc/{each.pid}/status").read_text()
                kilobytes = int(status.split("VmHWM:")[1].split()[0])
                self.peak_mb = max(self.peak_mb, kilobytes * 1024 / 1e6)

    @contextmanager
    def sampled(self):
        """Sampling takes time, so nothing in here is timed."""
        finished = threading.Event()

        def keep_sampling():
            while not finished.wait(0.02):
                self.sample()

        sampler = threading.Thread(target=keep_sampling)
        sampler.start()
        try:
            yield
        finally:
            finished.set()
            sampler.join()


@contextmanager
def daemon(history):
    """A running daemon with an empty catalog and store."""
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
            yield Daemon(Path(home), environment, psutil.Process(pid))
        finally:
            timed([MINER, "daemon", "stop"], environment)


def peer(name, history):
    """Its time on this history, with a scratch home and no network. None if it is not on PATH."""
    if not (program := shutil.which(name)):
        return None
    arguments = {
        "ccusage": ["pi", "daily", "--offline", "--json", "--pi-path", history],
        "agentsview": ["sync"],
    }
    with tempfile.TemporaryDirectory(prefix="peer-") as home:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "PI_DIR": str(history),
            "AGENTSVIEW_NO_DAEMON": "1",
            "DO_NOT_TRACK": "1",
        }
        offline = ["unshare", "--net", *["--map-root-user"] * bool(os.geteuid())]
        return timed([*offline, program, *arguments[name]], environment)
