"""The `daemon.*` methods, and those by which a client introduces itself."""

from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field

from minerd_protocol._declare import Method, Tool
from minerd_protocol.base import Count, Model, NoParams, Params, Text
from minerd_protocol.lease import Lease
from minerd_protocol.research import ResearchInfo
from minerd_protocol.run import RunInfo


class HelloParams(Params):
    # A client of another version must get as far as the version check.
    model_config = ConfigDict(extra="ignore")

    protocol_version: int
    cwd: Text | None = None
    """Relative paths start here."""
    environment: dict[Text, Text] | None = None
    """Names the caller's history, time zone and own session. It is never stored or logged."""


class StopParams(Params):
    model_config = ConfigDict(extra="ignore")

    if_idle: bool = False
    """Refuse if a run or a research would be interrupted."""


class DaemonInfo(Model):
    pid: int
    version: str
    protocol_version: int
    socket: str
    started_at: datetime
    outdated: bool = False
    """minerd was upgraded under this daemon, which ends by itself once it is idle."""


class AttachParams(Params):
    agent_id: Annotated[str, Field(min_length=1, max_length=200)]
    pid: Count | None = None
    """The agent's process, if it has one that lives as long as the agent."""
    session_id: str | None = None
    """The session that the agent is writing, which no run selects. By default `agentId`."""
    session_file: Text | None = None
    session_dir: Text | None = None
    """Where the agent keeps its sessions. It is searched too, if no source covers it."""


class AgentInfo(Model):
    agent_id: str
    pid: int | None
    connections: int
    run_id: str | None
    """The run that takes up its slot."""
    lease: Lease | None


class Status(Model):
    daemon: DaemonInfo
    agents: list[AgentInfo]
    runs: list[RunInfo]
    """Those that this daemon holds, and stopped ones that still take up an agent's slot."""
    research: list[ResearchInfo] = []


class Document(Model):
    model_config = ConfigDict(extra="allow")

    openrpc: str


RPC_DISCOVER = Method("rpc.discover", NoParams, Document, "The OpenRPC document.", handshake=False)
DAEMON_HELLO = Method(
    "daemon.hello",
    HelloParams,
    DaemonInfo,
    "Agree on the protocol version and say where the caller stands.",
    handshake=False,
)
DAEMON_STATUS = Method(
    "daemon.status", NoParams, Status, "The daemon, its agents and its runs.", handshake=False
)
DAEMON_STOP = Method(
    "daemon.stop", StopParams, DaemonInfo, "Reap all children and exit.", handshake=False
)
AGENT_ATTACH = Method(
    "agent.attach", AttachParams, AgentInfo, "Act as an agent on this connection."
)

MINER_STATUS = Tool(
    "miner_status",
    NoParams,
    "Show the active minerd run, and load the tools that browse, inspect, resume, reuse, "
    "cancel and delete runs.",
    always=True,
    effect="reads",
)
