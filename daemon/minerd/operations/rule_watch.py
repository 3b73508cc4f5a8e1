"""Keeps the counts of applied rules fresh as history grows, so that a status need not count."""

from collections.abc import Iterator
from contextlib import contextmanager

import anyio
from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.changes import rule_jobs, rule_notes
from minerd.operations.applied import applied_findings
from minerd.operations.rules import rules
from minerd.operations.services import Services
from minerd_protocol.rules import CameUp, RulesParams

# A prompt is soon followed by its answer, and both are then read at once.
_SETTLING_SECONDS = 2
# A project's folder may be on a mount that hangs, and a status must not.
_STATUS_SECONDS = 0.5


async def came_up(services: Services) -> list[CameUp]:
    """As it was last worked out. It starts nothing."""
    with anyio.move_on_after(_STATUS_SECONDS):
        return await run_sync(rule_notes.came_up, services.state_folder, abandon_on_cancel=True)
    return []


async def keep_watch(services: Services, itself: Caller) -> None:
    while True:
        await services.catalog.next_change()
        await anyio.sleep(_SETTLING_SECONDS)
        pause = services.settings.current.rules_check_seconds
        with _logged():
            if pause and (applied := await applied_findings(services, itself)):
                pool = services.history.pool(1)
                for project in await pool.call(rule_jobs.projects_to_watch, applied):
                    request = RulesParams(project=project, workers=1)
                    with _logged():
                        await rules(services, itself, request, lambda *_: None, unasked=True)
                await anyio.sleep(pause)


@contextmanager
def _logged() -> Iterator[None]:
    """Nobody waits for a check, and the daemon must outlive one that fails."""
    try:
        yield
    except Exception as exception:
        log.warning("rules.check_failed", **error_fields(as_error(exception)))
