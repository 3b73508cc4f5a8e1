"""Takes deleted sessions out of the search index, whether or not anyone searches again."""

import time

import anyio
from anyio.to_thread import run_sync

from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.catalog.archived import is_gone
from minerd.operations.history import History
from minerd.search.index import SearchIndex

_LEAST_PAUSE_SECONDS = 1
# A look at every file is not free, so the pause after it is this many times as long.
_PAUSE_FOR_WORK = 200


async def keep_tidy(history: History) -> None:
    index = history.catalog.consumer(SearchIndex)
    archived: set[str] = set()
    while True:
        took = 0.0
        try:
            await index.purge()
            began = time.monotonic()
            missing = await run_sync(index.sources, is_gone)
            took = time.monotonic() - began
            if missing - archived:
                listings = await history.catalog.archived(history.pool(1), lambda *_: None)
                archived = missing & {item.source for item in listings if item.status == "session"}
                await index.forget(missing - archived)
        except Exception as exception:  # Nobody waits for this, and the next search does it too.
            log.warning("search.upkeep_failed", **error_fields(as_error(exception)))
        await anyio.sleep(max(took * _PAUSE_FOR_WORK, _LEAST_PAUSE_SECONDS))
        await index.next_use()
