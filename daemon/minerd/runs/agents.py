"""The agents that the daemon knows: those that are connected, or whose process it watches."""

from dataclasses import dataclass

from minerd.catalog.selection import LiveSession
from minerd.processes.identity import is_gone
from minerd_protocol.lease import Owner


@dataclass
class Agent:
    owner: Owner
    session: LiveSession
    connections: int = 0


class Agents:
    def __init__(self) -> None:
        self.known: dict[str, Agent] = {}

    def attach(self, owner: Owner, session: LiveSession) -> Agent:
        agent = self.known.setdefault(owner.id, Agent(owner, session))
        # A command that the agent runs attaches too, knowing less than the agent itself.
        if owner.process:
            agent.owner, agent.session = owner, session
        agent.connections += 1
        return agent

    def detach(self, agent_id: str) -> None:
        agent = self.known[agent_id]
        agent.connections -= 1
        self.forget_the_dead()

    def forget_the_dead(self) -> None:
        for id, agent in list(self.known.items()):
            process = agent.owner.process
            if process and is_gone(process):
                agent.owner = Owner(id=id)
            if not agent.connections and not agent.owner.process:
                del self.known[id]

    def owner(self, agent_id: str | None) -> Owner | None:
        if agent_id is None:
            return None
        return self.known[agent_id].owner if agent_id in self.known else Owner(id=agent_id)

    def live_sessions(self) -> dict[str, LiveSession]:
        return {id: agent.session for id, agent in self.known.items() if agent.connections}
