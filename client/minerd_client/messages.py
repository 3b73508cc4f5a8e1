"""The messages that every client sends and how it reads the replies, with no I/O."""

import json
import os
from collections.abc import Mapping
from typing import Any

from minerd_protocol import PROTOCOL_VERSION
from minerd_protocol.errors import DaemonUnavailable, InvalidParams, MinerError

Json = dict[str, Any]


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


def hello(environment: Mapping[str, str], cwd: str | None) -> Json:
    try:
        cwd = os.path.abspath(cwd or ".")
    except FileNotFoundError:  # The current folder was deleted.
        cwd = None
    sendable = {name: value for name, value in environment.items() if _is_utf8(name + value)}
    return {"protocolVersion": PROTOCOL_VERSION, "cwd": cwd, "environment": sendable}


def _is_utf8(text: str) -> bool:
    return text.isascii() or text == text.encode(errors="replace").decode()


def connection_lost() -> DaemonUnavailable:
    return DaemonUnavailable(
        "The connection to minerd was lost.",
        "`miner daemon logs` may say why, and `miner runs` shows where each run stands.",
    )
