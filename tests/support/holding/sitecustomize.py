"""Suspends a run's next worker as it starts, if a test has asked for that with a file."""

import os
import signal

if "MINERD_RUN" in os.environ:
    try:
        os.unlink(os.path.expanduser("~/hold-next-worker"))
    except FileNotFoundError:
        pass
    else:
        os.kill(os.getpid(), signal.SIGSTOP)
