"""Ties handlers to the protocol's methods: params are validated and errors mapped, once."""

import pkgutil
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any, TypeVar, cast

from anyio.to_thread import run_sync
from jsonrpcserver import Error, Success
from pydantic import ValidationError

from minerd import api
from minerd.base import installation
from minerd.base.exceptions import as_error
from minerd.base.logs import error_fields, log
from minerd.operations.services import Services
from minerd.rpc.dispatch import Call, Methods
from minerd.runs.run import Run
from minerd_protocol.base import Model
from minerd_protocol.errors import HandshakeRequired, InvalidParams
from minerd_protocol.methods import METHODS, Method

R = TypeVar("R", bound=Model)
Handler = Callable[[Services, Call, Any], Awaitable[R]]
RunHandler = Callable[[Services, Run, Call, Any], Awaitable[R]]

_HANDLERS: dict[str, Handler[Model]] = {}
# pydantic describes all faults or none, and a line can hold enough to take seconds and gigabytes.
_MOST_FAULTS = 1000
# An outdated daemon takes no new work, so that it comes to an end.
_STARTING_WORK = frozenset(("run.open", "run.again", "run.reuse", "run.resume", "research.ask"))


def handles(method: Method[..., R]) -> Callable[[Handler[R]], Handler[R]]:
    def register(handler: Handler[R]) -> Handler[R]:
        async def unless_outdated(services: Services, call: Call, params: Any) -> R:
            if services.info.outdated:
                raise installation.outdated()
            return await handler(services, call, params)

        _HANDLERS[method.name] = unless_outdated if method.name in _STARTING_WORK else handler
        return handler

    return register


def handles_run(method: Method[..., R]) -> Callable[[RunHandler[R]], RunHandler[R]]:
    """For a method whose `run` names a run. Its handler gets that run."""

    def register(handler: RunHandler[R]) -> RunHandler[R]:
        async def with_run(services: Services, call: Call, params: Any) -> R:
            run = await services.find(params.run, call.caller)
            return await handler(services, run, call, params)

        handles(method)(with_run)
        return handler

    return register


def handler_of(method: Method[..., R]) -> Handler[R]:
    return cast(Handler[R], _HANDLERS[method.name])


def load_families() -> None:
    """Importing a module of this package registers its handlers and its tools."""
    for module in pkgutil.iter_modules(api.__path__, f"{api.__name__}."):
        import_module(module.name)


def bind(services: Services) -> Methods:
    return {name: bound(method, _HANDLERS[name], services) for name, method in METHODS.items()}


def bound(
    method: Method[..., Model], handler: Handler[Model], services: Services
) -> Callable[..., Awaitable[Any]]:
    async def serve(call: Call, /, *by_position: object, **by_name: object) -> Any:
        try:
            if method.handshake and call.peer.caller is None:
                raise HandshakeRequired(f"{method.name} needs a handshake.")
            if by_position:
                raise InvalidParams("Params go by name, in an object.")
            result = await handler(services, call, validated(method.params, by_name))
            return Success(result.model_dump(mode="json"))
        except Exception as exception:
            error = await run_sync(installation.explained, as_error(exception))
            log.info("request.failed", method=method.name, **error_fields(error))
            return Error(**error.to_wire())

    return serve


def validated(shape: type[Model], params: dict[str, object]) -> Model:
    try:
        return shape.model_validate(params)
    except ValidationError as error:
        if error.error_count() > _MOST_FAULTS:
            raise InvalidParams(f"Invalid params, with {error.error_count()} faults.") from None
        faults = (f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()[:5])
        raise InvalidParams(f"Invalid params. {'; '.join(faults)}.") from None
