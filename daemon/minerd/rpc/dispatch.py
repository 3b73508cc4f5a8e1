"""JSON-RPC 2.0. Batches are split here, since jsonrpcserver fails a batch for one bad member."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import anyio
import orjson
from jsonrpcserver import async_dispatch_to_serializable

from minerd.base.caller import Caller
from minerd.rpc.peer import Peer
from minerd_protocol.base import Progress
from minerd_protocol.errors import (
    HandshakeRequired,
    InvalidParams,
    InvalidRequest,
    MethodNotFound,
    MinerError,
    ParseError,
)

# jsonrpcserver's methods. Each takes a Call, then the request's params.
Methods = Mapping[str, Callable[..., Awaitable[Any]]]
Response = dict[str, Any]

_PROGRESS_INTERVAL = 0.05
_MOST_UNAWAITED = 16
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')


@dataclass
class Call:
    peer: Peer
    request_id: int | float | str | None
    _quiet_until: float = 0

    @property
    def caller(self) -> Caller:
        if self.peer.caller is None:
            raise HandshakeRequired("This method needs a handshake.")
        return self.peer.caller

    def notify(self, progress: Progress) -> None:
        """Never waits. Progress that comes too fast for the client is skipped."""
        now = anyio.current_time()
        if now >= self._quiet_until or progress.done == progress.total:
            self._quiet_until = now + _PROGRESS_INTERVAL
            self.announce(progress)

    def announce(self, progress: Progress) -> None:
        """For news that no later count makes up for. Only a client that is behind misses it."""
        if not self.peer.backed_up:
            params = {**progress.model_dump(), "requestId": self.request_id}
            message = {"jsonrpc": "2.0", "method": "progress", "params": params}
            self.peer.tasks.start_soon(self.peer.send, message)

    def cataloguing(self, done: int, total: int) -> None:
        self.notify(Progress(phase="catalog", done=done, total=total))


def refusal(error: MinerError, id: object = None) -> Response:
    return {"jsonrpc": "2.0", "error": error.to_wire(), "id": id}


async def receive(line: bytes, peer: Peer, methods: Methods) -> None:
    """Starts the line's requests. It waits only to send a refusal, which slows a flood down."""
    if _has_more_values(line, peer.settings.max_request_values):
        error = peer.settings.exceeded("max_request_values", "The request's number of values")
        return await peer.send(refusal(error))
    try:
        document = orjson.loads(line)
    except orjson.JSONDecodeError:
        return await peer.send(refusal(ParseError("Parse error")))
    members = document if isinstance(document, list) and document else [document]
    if _nobody_awaits(members, peer):
        return None
    if peer.in_flight + len(members) > peer.settings.max_requests_in_flight:
        error = peer.settings.exceeded("max_requests_in_flight", "The number of requests in flight")
        valid = _is_request(document)
        if not valid or "id" in document:
            await peer.send(refusal(error, document["id"] if valid else None))
        return None
    peer.in_flight += len(members)
    peer.tasks.start_soon(_answer, members, members is document, peer, methods)
    return None


def _nobody_awaits(members: list[Any], peer: Peer) -> bool:
    """A script may send a few requests and leave, and a notification never has a reply."""
    asked = sum(not _is_request(member) or "id" in member for member in members)
    if asked and peer.has_hung_up():
        peer.unawaited += asked
        return peer.unawaited > _MOST_UNAWAITED
    return False


def _has_more_values(line: bytes, limit: int) -> bool:
    """Without parsing: 16 MiB of `{},` would take half a gigabyte."""

    def marks(data: bytes) -> int:
        return sum(map(data.count, (b",", b"[", b"{")))

    # With more strings than a key and a value for each, it is over the limit anyway.
    return marks(line) > limit and marks(_STRING.sub(b"", line, count=2 * limit)) > limit


async def _answer(members: list[Any], batch: bool, peer: Peer, methods: Methods) -> None:
    replies: list[Response | None] = [None] * len(members)

    async def answer(position: int) -> None:
        replies[position] = await _dispatch(members[position], peer, methods)

    try:
        if batch:
            async with anyio.create_task_group() as group:
                for position in range(len(members)):
                    group.start_soon(answer, position)
        else:
            await answer(0)
        if sent := [reply for reply in replies if reply]:
            await peer.send(sent if batch else sent[0])
    finally:
        peer.in_flight -= len(members)


async def _dispatch(request: Any, peer: Peer, methods: Methods) -> Response | None:
    if not _is_request(request):
        return refusal(InvalidRequest("Invalid Request"))
    reply = await async_dispatch_to_serializable(
        request,
        methods,
        context=Call(peer, request.get("id")),
        deserializer=lambda parsed: parsed,
        validator=lambda valid: valid,
    )
    assert not isinstance(reply, list)
    # jsonrpcserver's own errors have no kind and no hint.
    if reply and "error" in reply and not isinstance(reply["error"].get("data"), dict):
        unknown = reply["error"]["code"] == MethodNotFound.code
        error = (MethodNotFound if unknown else InvalidParams)(reply["error"]["message"])
        return refusal(error, reply["id"])
    return reply


def _is_request(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and value.get("jsonrpc") == "2.0"
        and isinstance(value.get("method"), str)
        and isinstance(value.get("params", []), list | dict)
        and type(value.get("id")) in (str, int, float, type(None))
    )
