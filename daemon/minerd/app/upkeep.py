"""Keeps the daemon reachable, and ends it once it is idle and no longer the right one."""

import itertools

import anyio
from anyio.to_thread import run_sync

from minerd.base import installation
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.operations.services import Services
from minerd.rpc.server import Server
from minerd.rpc.transport import Endpoint
from minerd_protocol.errors import MinerError

_TICK_SECONDS = 1
# Looking for an upgrade takes some milliseconds, and each handshake does it too.
_TICKS_FOR_UPGRADE = 60


async def keep_up(services: Services, endpoint: Endpoint, server: Server) -> None:
    last_failure = ""
    for tick in itertools.count(1):
        await anyio.sleep(_TICK_SECONDS)
        try:
            has_lock = await run_sync(endpoint.mend)
        except (OSError, MinerError) as exception:
            if (error := as_error(exception)).message != last_failure:
                log.warning("socket.unbound", **error_fields(error))
            last_failure = error.message
            continue
        if server.listen_at(endpoint.listener):
            services.info.socket = endpoint.path
            log.info("socket.rebound")
        if services.stopping.is_set():
            return
        if not tick % _TICKS_FOR_UPGRADE or services.info.outdated:
            services.info.outdated = await run_sync(installation.has_changed)
        if services.is_idle() and (services.info.outdated or not has_lock):
            log.info("daemon.outdated" if has_lock else "daemon.superseded")
            services.stopping.set()
