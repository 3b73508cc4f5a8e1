"""However the bytes arrive, each line gets the one reply that JSON-RPC owes it, and no other."""

import json
import socket
from collections import Counter
from functools import partial
from pathlib import Path

import anyio
import orjson

from fuzz.inputs import alter, sometimes, tear, value
from minerd.api.routes import bound
from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.rpc.server import Server
from minerd_protocol.base import NoParams
from minerd_protocol.errors import InternalError
from minerd_protocol.methods import METHODS

LIMIT = 1024
WORDS = sorted(
    {field.alias for each in METHODS.values() for field in each.params.model_fields.values()}
)
WORDS += ["jsonrpc", "2.0", "id", "method", "params", "self", "call", "context", "x" * LIMIT]


async def _checks_params(method, call, /, *by_position, **by_name):
    """The real route, past the handshake, to a handler that does nothing."""

    async def handler(services, call, params):
        return NoParams()

    call.peer.caller = Caller(Path(), {})
    return await bound(method, handler, None)(call, *by_position, **by_name)


ROUTES = {name: partial(_checks_params, method) for name, method in METHODS.items()}


def check(random, folder):
    data = b"".join(_line(random) for _ in range(random.randrange(6)))
    cuts = sorted(random.randrange(len(data) + 1) for _ in range(random.randrange(4)))
    chunks = [data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    (folder / "config.toml").write_text(f"max_request_bytes = {LIMIT}")
    replies = [orjson.loads(line) for line in anyio.run(_converse, chunks, folder).splitlines()]

    owed = filter(None, map(_owed, data.split(b"\n")))
    assert Counter(map(_ids, replies)) == Counter(owed)
    for reply in (each for line in replies for each in (line if type(line) is list else [line])):
        assert reply.keys() in ({"jsonrpc", "id", "result"}, {"jsonrpc", "id", "error"})
        if error := reply.get("error"):
            assert error["code"] != InternalError.code
            assert error["data"]["kind"]
            assert error["data"]["hint"]


def _line(random):
    def request():
        name = random.choice(list(METHODS))
        fields = [field.alias for field in METHODS[name].params.model_fields.values()]
        params = {field: value(random, WORDS) for field in fields if sometimes(random, 2)}
        return {"jsonrpc": "2.0", "id": random.randrange(3), "method": name, "params": params}

    document = (
        [request() for _ in range(random.randrange(4))] if sometimes(random, 3) else request()
    )
    for _ in range(random.randrange(3)):
        alter(random, document, WORDS)
    line = json.dumps(document).encode() + random.choice([b"\n", b"\r\n", b"\n \n", b""])
    return tear(random, line) if sometimes(random, 5) else line


def _owed(line):
    """By the specification: the id of the reply, a tuple of them for a batch, or nothing."""
    if len(line) > LIMIT:
        return "None"
    try:
        document = orjson.loads(line)
    except ValueError:
        return "None" if line.strip() else ()
    if document and isinstance(document, list):
        return tuple(filter(None, map(_owed_to, document)))
    return _owed_to(document)


def _owed_to(member):
    match member:
        case {"id": bool() | list() | dict()} | {"params": str() | int() | float() | None}:
            return "None"
        case {"jsonrpc": "2.0", "method": str()}:
            return repr(member["id"]) if "id" in member else ()
    return "None"


def _ids(reply):
    return tuple(map(_ids, reply)) if isinstance(reply, list) else repr(reply["id"])


async def _converse(chunks, folder):
    path = folder / "socket"
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        server = Server(listener, ROUTES, SettingsFile(folder / "config.toml"))
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(server.serve)
            async with await anyio.connect_unix(path) as stream:
                for chunk in chunks:
                    await stream.send(chunk)
                    await anyio.lowlevel.checkpoint()
                await stream.send_eof()
                received = b"".join([chunk async for chunk in stream])
            server.close()
    return received
