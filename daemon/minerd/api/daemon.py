"""`daemon.*` and `rpc.discover`."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.api.agent import agent_info
from minerd.api.routes import handles
from minerd.base import installation
from minerd.base.caller import Caller
from minerd.base.logs import log
from minerd.operations.services import Services
from minerd.processes.identity import identify
from minerd.rpc.dispatch import Call
from minerd_protocol import PROTOCOL_VERSION, VERSION, _openrpc, methods
from minerd_protocol.base import NoParams
from minerd_protocol.daemon import DaemonInfo, Document, HelloParams, Status, StopParams
from minerd_protocol.errors import InvalidParams, RunActive, VersionMismatch


@handles(methods.RPC_DISCOVER)
async def discover(services: Services, call: Call, params: NoParams) -> Document:
    return Document(**await run_sync(_openrpc.document))


@handles(methods.DAEMON_HELLO)
async def hello(services: Services, call: Call, params: HelloParams) -> DaemonInfo:
    if params.protocol_version != PROTOCOL_VERSION:
        raise VersionMismatch(
            f"The client speaks protocol {params.protocol_version}, and the daemon "
            f"(minerd {VERSION}) speaks {PROTOCOL_VERSION}.",
            "Run `miner daemon restart`, which interrupts no run."
            if params.protocol_version > PROTOCOL_VERSION
            else "Upgrade the client, or restart the program that loaded it.",
            protocolVersion=PROTOCOL_VERSION,
        )
    if params.cwd and not os.path.isabs(params.cwd):
        raise InvalidParams("cwd is not an absolute path.")
    environment = os.environ if params.environment is None else params.environment
    cwd = Path(params.cwd or Path.home())
    # The caller is set before any wait, so that requests sent right behind this one find it.
    if call.peer.caller:
        call.peer.caller = replace(call.peer.caller, cwd=cwd, environment=environment)
    else:
        call.peer.caller = Caller(cwd, environment, process=identify(call.peer.pid))
        call.peer.on_close.append(partial(_note_hang_up, services, call.peer.caller))
    await _give_way_if_outdated(services, call)
    await run_sync(services.settings.refresh)
    services.slots.total_tokens = services.settings.current.max_workers
    call.peer.settings = services.settings.current
    return services.info


async def _give_way_if_outdated(services: Services, call: Call) -> None:
    """The client gets no reply. It takes this daemon for one that died, and starts the next."""
    services.info.outdated = await run_sync(installation.has_changed)
    if services.info.outdated and services.is_idle(besides=call.peer):
        log.info("daemon.outdated")
        services.stopping.set()
        await anyio.sleep_forever()


def _note_hang_up(services: Services, caller: Caller) -> None:
    caller.presence.connected = False
    services.registry.park_abandoned()


@handles(methods.DAEMON_STATUS)
async def status(services: Services, call: Call, params: NoParams) -> Status:
    return Status(
        daemon=services.info,
        agents=[agent_info(services, agent) for agent in services.agents.known.values()],
        runs=[run.info() for run in services.registry.active],
        research=[research.info for research in services.researchers.at_work.values()],
    )


@handles(methods.DAEMON_STOP)
async def stop(services: Services, call: Call, params: StopParams) -> DaemonInfo:
    live = services.runs_at_work()
    if live and params.if_idle:
        hint = "Wait for it, cancel it, or interrupt it with `miner daemon stop`."
        raise RunActive(f"The daemon is at work on run {', '.join(live)}.", hint, runIds=live)
    if (asked := list(services.researchers.at_work)) and params.if_idle:
        hint = "Wait for it, or end it with `miner research --cancel ID` or `miner daemon stop`."
        message = f"The daemon is at work on research {', '.join(asked)}."
        raise RunActive(message, hint, runIds=[], researchIds=asked)
    if params.if_idle:  # Another daemon is to follow, and would not start.
        await run_sync(services.settings.refresh)
        services.settings.check()
    services.stopping.set()
    return services.info
