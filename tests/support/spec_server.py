"""minerd's server, with the methods that the JSON-RPC specification's examples call."""

import socket
import sys
from pathlib import Path

import anyio
from jsonrpcserver import Success

from minerd.base.settings import SettingsFile
from minerd.rpc.server import Server


async def subtract(call, minuend, subtrahend):
    return Success(minuend - subtrahend)


async def add(call, *numbers):
    return Success(sum(numbers))


async def get_data(call):
    return Success(["hello", 5])


METHODS = {"subtract": subtract, "get_data": get_data}
METHODS |= dict.fromkeys(("sum", "update", "notify_hello", "notify_sum"), add)


async def serve(path):
    Path(path).parent.mkdir(exist_ok=True)
    with socket.create_server(path, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        await Server(listener, METHODS, SettingsFile(Path(f"{path}.toml"))).serve()


if __name__ == "__main__":
    anyio.run(serve, sys.argv[1])
