"""Gives memory back to the system once the daemon has gone quiet."""

import ctypes
import gc
import time

import anyio
from anyio.to_thread import run_sync

_TICK_SECONDS = 1
_QUIET_CPU_SECONDS = 0.01
_WORTHWHILE_CPU_SECONDS = 0.1


async def keep_small() -> None:
    trimmed = 0.0
    while True:
        before = time.process_time()
        await anyio.sleep(_TICK_SECONDS)
        now = time.process_time()
        if now - before < _QUIET_CPU_SECONDS and now - trimmed > _WORTHWHILE_CPU_SECONDS:
            await run_sync(_trim)
            trimmed = time.process_time()


def _trim() -> None:
    gc.collect()
    # glibc keeps what each thread has freed, tens of megabytes after a large query.
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
