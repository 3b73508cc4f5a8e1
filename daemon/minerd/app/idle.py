"""Gives memory back to the system once the daemon has gone quiet."""

import ctypes
import gc
import sys
import time

import anyio
from anyio.to_thread import run_sync

_M_ARENA_MAX = -8
_TICK_SECONDS = 1
_QUIET_CPU_SECONDS = 0.005


async def keep_small() -> None:
    # With a heap for each thread, glibc keeps more: 1 MB after cataloguing 100 MB of history.
    _call_glibc("mallopt", _M_ARENA_MAX, 1)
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
    _call_glibc("malloc_trim", 0)  # It returns 3.5 MB after cataloguing 100 MB of history.


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
