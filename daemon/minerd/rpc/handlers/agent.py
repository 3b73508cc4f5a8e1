"""`agent.*`."""

from dataclasses import replace

from minerd.processes.identity import identify
from minerd.rpc.dispatch import Call
from minerd.rpc.routes import handles
from minerd.rpc.services import Services
from minerd.runs.agents import Agent
from minerd_protocol import methods
from minerd_protocol.daemon import AgentInfo, AttachParams
from minerd_protocol.errors import InvalidParams
from minerd_protocol.lease import Owner


@handles(methods.AGENT_ATTACH)
async def attach(services: Services, call: Call, params: AttachParams) -> AgentInfo:
    process = identify(params.pid) if params.pid else None
    if params.pid and not process:
        raise InvalidParams(f"No process has pid {params.pid}.", "Give the agent's own pid.")
    if call.caller.agent_id not in (None, params.agent_id):
        raise InvalidParams("This connection is another agent's.", "Open one for each agent.")
    session = params.session_id or params.agent_id, params.session_file
    agent = services.agents.attach(Owner(id=params.agent_id, process=process), session)
    if call.caller.agent_id:
        agent.connections -= 1  # This connection was counted before.
    else:
        call.peer.caller = replace(call.caller, agent_id=params.agent_id)
        call.peer.on_close.append(lambda: services.agents.detach(params.agent_id))
    return agent_info(services, agent)


def agent_info(services: Services, agent: Agent) -> AgentInfo:
    owner = agent.owner
    owned = (r.id for r in services.holder.held.values() if r.record.lease.agent == owner)
    return AgentInfo(
        agent_id=owner.id,
        pid=owner.process.pid if owner.process else None,
        connections=agent.connections,
        run_id=next(owned, None),
    )
