"""The client library, and the programs that are built on it.

`Client` and `AsyncClient` have a method for each of the protocol's, and exchange its models. Below
them, a connection exchanges plain dictionaries, reconnects, and repeats a request whose reply was
lost. The public modules are `client`, `async_client` and `shares`. All others are private, `cli`,
`demo` and the Pi extension in `pi` included.
"""

from typing import TYPE_CHECKING

from minerd_protocol.errors import MinerError

if TYPE_CHECKING:
    from minerd_client.async_client import AsyncClient
    from minerd_client.client import Client
    from minerd_protocol import AttachParams

__all__ = ["AsyncClient", "AttachParams", "Client", "MinerError"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # The CLI lives in this package too, and must start without pydantic and anyio.
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        own = {"Client": ".client", "AsyncClient": ".async_client"}
        return getattr(import_module(own.get(name, "minerd_protocol"), __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
