"""The daemon from its first request to its last child reaped."""

import os
import signal
from collections.abc import Callable
from pathlib import Path

import anyio

from minerd.api import routes
from minerd.app.idle import keep_small
from minerd.app.upkeep import keep_up
from minerd.app.wiring import wire
from minerd.archive.keeper import keep_current
from minerd.base.caller import Caller
from minerd.base.logs import log
from minerd.base.settings import SettingsFile
from minerd.operations.change import finish_after_crash
from minerd.operations.rule_watch import keep_watch
from minerd.operations.search_upkeep import keep_tidy
from minerd.rpc.server import Server
from minerd.rpc.transport import Endpoint
from minerd_protocol import VERSION
from minerd_protocol._places import Places

routes.load_families()

# How long the last replies get to reach their clients.
_FAREWELL_SECONDS = 0.5


async def serve(
    endpoint: Endpoint, places: Places, settings: SettingsFile, on_ready: Callable[[], None]
) -> None:
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async with anyio.create_task_group() as tasks:
            services = wire(places, settings, tasks)
            server = Server(endpoint.listener, routes.bind(services), settings, services.clients)
            services.info.socket = endpoint.path
            answered = anyio.Event()

            async def stop_on_signal() -> None:
                await anext(signals)
                services.stopping.set()

            async def answer() -> None:
                await server.serve()
                answered.set()

            tasks.start_soon(keep_small)
            tasks.start_soon(stop_on_signal)
            await services.researchers.recover()
            itself = Caller(Path.home(), os.environ)
            await services.recovery.at_start(itself)
            await services.history.resume_watching(itself)
            tasks.start_soon(services.ownership.watch_agents)
            tasks.start_soon(finish_after_crash, services, itself)
            tasks.start_soon(keep_watch, services, itself)
            tasks.start_soon(keep_current, services.archive)
            tasks.start_soon(keep_tidy, services.history)
            tasks.start_soon(keep_up, services, endpoint, server)
            tasks.start_soon(answer)
            log.info("daemon.started", version=VERSION, pid=services.info.pid)
            on_ready()
            await services.stopping.wait()
            server.close()
            async with anyio.create_task_group() as stopping:
                stopping.start_soon(services.registry.shut_down)
                stopping.start_soon(services.researchers.shut_down)
            with anyio.move_on_after(_FAREWELL_SECONDS):
                await answered.wait()
            tasks.cancel_scope.cancel()
    log.info("daemon.stopped")
