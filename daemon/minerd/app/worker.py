"""Runs one job at a time for the daemon, and exits the moment that the daemon is gone."""

import gc
import os
import pickle
import sys
import threading
from queue import SimpleQueue

from minerd.base.exceptions import as_error
from minerd.processes import frames

# The daemon's replies, and the user's own work, come first.
_NICENESS = 10


def _receive(jobs: SimpleQueue[bytes]) -> None:
    stdin = sys.stdin.buffer
    while len(header := stdin.read(frames.HEADER.size)) == frames.HEADER.size:
        jobs.put(stdin.read(*frames.HEADER.unpack(header)))
    os._exit(0)


def main() -> None:
    os.nice(_NICENESS)
    # NumPy and SciPy would each start a thread for every core, which spin and get no work.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Parsing makes millions of short-lived containers and no cycles.
    gc.set_threshold(200_000, 20, 100)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    while True:
        try:
            function, job = pickle.loads(jobs.get())
            reply = frames.encode((function(job), None))
        except Exception as exception:
            reply = frames.encode((None, as_error(exception).to_wire()))
        sys.stdout.buffer.write(reply)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
