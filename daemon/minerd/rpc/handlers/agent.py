"""`agent.*`."""

from dataclasses import replace

from minerd.processes.identity import identify, is_gone
from minerd.rpc.dispatch import Call
from minerd.rpc.routes import handles
from minerd.rpc.services import Services
from minerd.runs.agents import Agent
from minerd.runs.run import Run
from minerd_protocol import methods
from minerd_protocol.daemon import AgentInfo, AttachParams
from minerd_protocol.errors import InvalidParams, NotOwner
from minerd_protocol.lease import Owner


@handles(methods.AGENT_ATTACH)
async def attach(services: Services, call: Call, params: AttachParams) -> AgentInfo:
    process = identify(params.pid) if params.pid else None
    if params.pid and not process:
        raise InvalidParams(f"No process has pid {params.pid}.", "Give the agent's own pid.")
    if call.caller.agent_id not in (None, params.agent_id):
        raise InvalidParams("This connection is another agent's.", "Open one for each agent.")
    owned = _run_of(services, params.agent_id)
    holder = owned and owned.record.lease.agent and owned.record.lease.agent.process
    if process and holder and holder != process and not is_gone(holder):
        message = f"Agent {params.agent_id} is another live process (pid {holder.pid}), with a run."
        raise NotOwner(message, "Attach under an id of your own.")
    session = params.session_id or params.agent_id, params.session_file
    agent = services.agents.attach(Owner(id=params.agent_id, process=process), session)
    if call.caller.agent_id:
        agent.connections -= 1  # This connection was counted before.
    else:
        call.peer.caller = replace(call.caller, agent_id=params.agent_id)
        call.peer.on_close.append(lambda: services.agents.detach(params.agent_id))
    return agent_info(services, agent)


def _run_of(services: Services, agent_id: str) -> Run | None:
    runs = services.holder.held.values()
    return next((r for r in runs if (a := r.record.lease.agent) and a.id == agent_id), None)


def agent_info(services: Services, agent: Agent) -> AgentInfo:
    owner, run = agent.owner, _run_of(services, agent.owner.id)
    return AgentInfo(
        agent_id=owner.id,
        pid=owner.process.pid if owner.process else None,
        connections=agent.connections,
        run_id=run.id if run else None,
        lease=run.record.lease if run else None,
    )
