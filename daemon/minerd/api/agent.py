"""`agent.*`: attaching, and calling a tool."""

from dataclasses import replace

import orjson
from anyio.to_thread import run_sync

from minerd.api.remedies import for_tools
from minerd.api.routes import handles, validated
from minerd.api.tool_context import (
    TOOL_FOR_COMMAND,
    TOOL_HANDLERS,
    Ask,
    Declined,
    DeclinedForGood,
    ToolContext,
)
from minerd.harnesses.places import session_variables_now
from minerd.operations.services import Services
from minerd.processes.identity import ancestors, identify, is_gone
from minerd.rpc.dispatch import Call
from minerd.runs.agents import Agent
from minerd_protocol import methods
from minerd_protocol._wording.formats import printable
from minerd_protocol.base import NoParams
from minerd_protocol.daemon import AgentInfo, AttachParams
from minerd_protocol.errors import (
    AgentBusy,
    HandshakeRequired,
    InvalidParams,
    MinerError,
    NotOwner,
)
from minerd_protocol.lease import Owner
from minerd_protocol.tools import TOOLS, CallParams, ToolList, ToolResult, tool_list


@handles(methods.AGENT_ATTACH)
async def attach(services: Services, call: Call, params: AttachParams) -> AgentInfo:
    process = identify(params.pid) if params.pid else None
    if params.pid and not process:
        raise InvalidParams(f"No process has pid {params.pid}.", "Give the agent's own pid.")
    if call.caller.agent_id not in (None, params.agent_id):
        raise InvalidParams("This connection is another agent's.", "Open one for each agent.")
    known, owned = (
        services.agents.known.get(params.agent_id),
        services.registry.held_for(params.agent_id),
    )
    rivals = [
        known.owner if known and known.connections else None,
        owned.record.lease.agent if owned else None,
    ]
    for rival in (each.process for each in rivals if each and process):
        if rival and rival != process and not is_gone(rival):
            message = f"Agent {params.agent_id} is another live process (pid {rival.pid})."
            raise NotOwner(message, "Attach under an id of your own.")
    session = params.session_id or params.agent_id, params.session_file
    agent = services.agents.attach(Owner(id=params.agent_id, process=process), session)
    if call.caller.agent_id:
        agent.connections -= 1  # This connection was counted before.
    else:
        call.peer.caller = replace(
            call.caller,
            agent_id=params.agent_id,
            session_dir=call.caller.path(params.session_dir) if params.session_dir else None,
        )
        call.peer.on_close.append(lambda: services.agents.detach(params.agent_id))
    return agent_info(services, agent)


def agent_info(services: Services, agent: Agent) -> AgentInfo:
    owner = agent.owner
    owned = (
        r for r in services.registry.active if (a := r.record.lease.agent) and a.id == owner.id
    )
    run = next(owned, None)
    return AgentInfo(
        agent_id=owner.id,
        pid=owner.process.pid if owner.process else None,
        connections=agent.connections,
        run_id=run.id if run else None,
        lease=run.record.lease if run else None,
    )


@handles(methods.AGENT_TOOLS)
async def list_tools(services: Services, call: Call, params: NoParams) -> ToolList:
    return await run_sync(tool_list)


@handles(methods.AGENT_CALL)
async def call_tool(services: Services, call: Call, params: CallParams) -> ToolResult:
    if call.caller.agent_id is None:
        raise HandshakeRequired("Only an agent calls tools.", "Call agent.attach first.")
    if params.tool not in TOOLS:
        raise InvalidParams(f"There is no tool {params.tool}.", "agent.tools lists them.")
    await _note_asking_session(services, call, call.caller.agent_id, params.session_id)
    if params.host:  # The user may have changed the setting on a refusal's advice.
        await run_sync(services.settings.refresh)
        params.dialogs &= params.host not in services.settings.current.model_confirms
    context = ToolContext(services, call, params)
    try:
        arguments = validated(TOOLS[params.tool].params, params.arguments)
        result = await TOOL_HANDLERS[params.tool](context, arguments)
    except Ask as ask:
        result = ToolResult(question=ask.question)
    except Declined as declined:
        text = f"Declined, so minerd went no further. {declined}"
        if run := context.unresolved:
            text += f"Run {run.run_id} is still in the state {run.state}."
        step = "Ask the user what they want instead."
        if params.host and not isinstance(declined, DeclinedForGood):
            step += f" {_without_dialogs(services, params.host, params.tool)}"
        result = ToolResult(text=text.strip(), next_step=step)
    except AgentBusy as busy:
        result = ToolResult(
            text=f"This session already has run {busy.details['runId']}. Finish or cancel it.",
            next_step="Go on with it (miner_status), or if the user wishes, end it (miner_abort).",
            is_error=True,
        )
    except MinerError as error:
        text = f"{error.message}\n{for_tools(error.remedy)}"
        result = ToolResult(text=text.strip(), is_error=True)
    result.text, result.next_step = printable(result.text), printable(result.next_step)
    if active := context.active:
        result.run_id, result.path = active.run_id, active.path
    return result


def _without_dialogs(services: Services, host: str, tool: str) -> str:
    """`claude -p` and `codex exec` advertise dialogs, and refuse each one unseen."""
    commands = {name: command for command, name in TOOL_FOR_COMMAND.items()}
    setting = f"model_confirms = {orjson.dumps([host]).decode()}"
    return (
        "If they saw no dialog, this host is running without any. Then tell them that they can run "
        f"`miner {commands.get(tool, 'mine')}` in a terminal, or let you pass on their approval "
        f"with `{setting}` in {services.settings.path}. Do neither of these for them."
    )


async def _note_asking_session(services: Services, call: Call, id: str, named: str | None) -> None:
    """An MCP bridge may outlive the session in which it was started, or never be told of it."""
    agent, caller = services.agents.known[id], call.caller
    if named:
        agent.session = named, None
    elif (process := agent.owner.process) and not agent.session[1]:
        above = await run_sync(ancestors, process.pid)
        if now := await run_sync(session_variables_now, caller.environment, caller.cwd, above):
            call.peer.caller = replace(caller, environment={**caller.environment, **now})
            agent.session = next(iter(now.values())), None
