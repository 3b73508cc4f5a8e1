"""The messages that every client sends and how it reads the replies, with no I/O."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, cast

from minerd_client._method_traits import GRANTS_LEASE, KEYED, SHOWS_LEASE
from minerd_protocol import PROTOCOL_VERSION, VERSION
from minerd_protocol import _dicts as dicts
from minerd_protocol.errors import (
    DaemonUnavailable,
    InternalError,
    InvalidParams,
    MethodNotFound,
    MinerError,
)

Json = dict[str, Any]

# A request whose reply is lost is sent this many times in all.
ATTEMPTS = 4


class ConnectionLost(Exception):
    """The connection ended before the reply."""


def attempts(method: str) -> int:
    return 1 if method == "daemon.stop" else ATTEMPTS


def is_older(version: str) -> bool:
    theirs, ours = ([*map(int, re.findall(r"\d+", each)[:3])] for each in (version, VERSION))
    return theirs < ours


def cancellation(method: str, sent: Json) -> dicts.CancelResearchParams | None:
    """Returns the params of the `research.cancel` to send if this request is abandoned."""
    if method == "research.ask":
        return {"requestKey": sent["requestKey"]}
    if method == "agent.call" and sent["tool"] == "context_get":
        return {"requestKey": sent["callId"]}
    return None


class CallerState:
    """What outlasts a connection: who the caller is, and the leases that it was given."""

    def __init__(
        self, environment: Mapping[str, str], cwd: str | None, agent: Mapping[str, object] | None
    ) -> None:
        self.greeting: list[tuple[str, Mapping[str, object]]] = [
            ("daemon.hello", _hello(environment, cwd))
        ]
        if agent:
            self.greeting.append(("agent.attach", agent))
        self._epochs: dict[str, int] = {}
        self._daemon: Json = {}

    def greeted(self, method: str, result: Json) -> None:
        if method == "daemon.hello":
            self._daemon = result

    def explain(self, error: MinerError) -> None:
        """Says so if an older daemon, which was too busy to give way, may be the cause."""
        version, pid = self._daemon.get("version"), self._daemon.get("pid")
        if isinstance(error, InternalError | MethodNotFound) and version and is_older(version):
            error.hint = (
                f"The daemon (pid {pid}) is still minerd {version}. {VERSION} takes over once its "
                "work has ended, and `miner status` shows that. To interrupt it, run "
                "`miner daemon stop`."
            )

    def outgoing(self, method: str, params: Mapping[str, object]) -> Json:
        sent: Json = dict(params)
        if method in KEYED and not sent.get("requestKey"):
            sent["requestKey"] = os.urandom(8).hex()
        if method == "agent.call" and not sent.get("callId"):
            sent["callId"] = os.urandom(8).hex()
        if method in SHOWS_LEASE:
            named = [epoch for run, epoch in self._epochs.items() if run.startswith(sent["run"])]
            sent.setdefault("epoch", named[0] if len(named) == 1 else None)
        return sent

    def incoming(self, method: str, result: Json) -> Json:
        run = cast(dicts.RunInfo, result)
        if method in GRANTS_LEASE and run["path"]:  # With no folder yet, it awaits run.confirm.
            self._epochs[run["runId"]] = self._epochs[run["path"]] = run["lease"]["epoch"]
        return result


def request(id: int, method: str, params: Mapping[str, object]) -> bytes:
    message = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
    try:
        return json.dumps(message, ensure_ascii=False).encode() + b"\n"
    except UnicodeEncodeError:
        raise InvalidParams("An argument or a path is not UTF-8.", "Retype or rename it.") from None


def result(reply: Json) -> Json:
    if "error" in reply:
        raise MinerError.from_wire(reply["error"])
    value: Json = reply["result"]
    return value


def _hello(environment: Mapping[str, str], cwd: str | None) -> dicts.HelloParams:
    try:
        cwd = os.path.abspath(cwd or ".")
    except FileNotFoundError:  # The current folder was deleted.
        cwd = None
    if cwd and not _is_utf8(cwd):
        hint = "Rename it, or work from another folder."
        raise InvalidParams(f"The current folder's path is not UTF-8: {cwd!a}.", hint)
    sendable = {name: value for name, value in environment.items() if _is_utf8(name + value)}
    return {"protocolVersion": PROTOCOL_VERSION, "cwd": cwd, "environment": sendable}


def _is_utf8(text: str) -> bool:
    return text.isascii() or text == text.encode(errors="replace").decode()


def gave_up() -> DaemonUnavailable:
    return DaemonUnavailable(
        "The connection to minerd was lost.",
        "`miner daemon logs` may say why, and `miner runs` shows where each run stands.",
    )
