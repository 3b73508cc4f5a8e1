"""Gives memory back to the system once the daemon has gone quiet."""

import gc
import time

import anyio
from anyio.to_thread import run_sync

from minerd.base import linux

_TICK_SECONDS = 1
_QUIET_CPU_SECONDS = 0.005


async def keep_small() -> None:
    # With a heap for each thread, glibc keeps more: 1 MB after cataloguing 100 MB of history.
    if linux.AVAILABLE:
        linux.use_one_heap()
    was_busy = True
    while True:
        before = time.process_time()
        await anyio.sleep(_TICK_SECONDS)
        busy = time.process_time() - before > _QUIET_CPU_SECONDS
        if was_busy and not busy:
            await run_sync(_trim)
        was_busy = busy


def _trim() -> None:
    gc.collect()
    if linux.AVAILABLE:
        linux.trim_heap()  # It returns 3.5 MB after cataloguing 100 MB of history.
