"""Keeps the archive current with no command being run. While it is off, this only waits."""

import math

import anyio
from anyio.to_thread import run_sync

from minerd.archive.service import Archive
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log

# A source that is new, or cannot be watched, gives no sign. It is looked at after so many pauses.
_PAUSES_UNPROMPTED = 20


async def keep_current(archive: Archive) -> None:
    while True:
        archive.stirred = anyio.Event()
        if not await run_sync(archive.folder.is_on):
            await archive.stirred.wait()
            continue
        pause, settles_in = archive.settings.current.archive_settle_seconds, None
        with anyio.CancelScope() as archive.unasked:
            try:
                settles_in = await archive.sync_settled()
                archive.failure = None
            except Exception as exception:  # Nobody waits for it, so the status tells.
                archive.failure = as_error(exception)
                log.warning("archive.failed", **error_fields(archive.failure))
        if archive.unasked.cancelled_caught:
            settles_in = 0
        # However busy the agents are, the sources are gone through at most once in a pause.
        await anyio.sleep(pause)
        latest = min(pause * _PAUSES_UNPROMPTED, math.inf if settles_in is None else settles_in)
        with anyio.move_on_after(latest - pause):
            await archive.stirred.wait()
