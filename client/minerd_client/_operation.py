"""Makes one of the protocol's methods a method of both clients. It takes the fields of the params
model as keywords, and returns the result model."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Generic, Self, overload

from pydantic import ValidationError

from minerd_protocol.errors import InvalidParams
from minerd_protocol.methods import Method, P, R

if TYPE_CHECKING:
    from minerd_client.async_client import AsyncClient
    from minerd_client.client import Client


class Operation(Generic[P, R]):
    def __init__(self, method: Method[P, R]) -> None:
        self.method = method
        self.__doc__ = method.summary

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: "AsyncClient", owner: type) -> Callable[P, Awaitable[R]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        def call(*args: P.args, **keywords: P.kwargs) -> Any:
            try:
                params = self.method.make_params(*args, **keywords)
            except ValidationError as error:
                raise InvalidParams(str(error)) from None
            return client.invoke(self.method, params)

        call.__doc__ = self.__doc__
        return self if client is None else call
