"""The client library: `Client`, `AsyncClient`, and the exceptions in `minerd_protocol.errors`."""

from typing import TYPE_CHECKING

from minerd_protocol.errors import MinerError

if TYPE_CHECKING:
    from minerd_client.async_client import AsyncClient
    from minerd_client.client import Client

__all__ = ["AsyncClient", "Client", "MinerError"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # The CLI lives in this package too, and must start without pydantic and anyio.
        from importlib import import_module

        modules = {"Client": "client", "AsyncClient": "async_client"}
        if name not in modules:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{modules[name]}"), name)
