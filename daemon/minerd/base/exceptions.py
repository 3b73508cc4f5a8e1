"""Turns any exception into an error that is safe to send and to log."""

import errno
import os
import traceback
from typing import TypeGuard

from minerd.base import disk
from minerd_protocol._remedies import option, remedy
from minerd_protocol.errors import InternalError, MinerError, SystemFailure


def as_error(exception: BaseException) -> MinerError:
    while isinstance(exception, BaseExceptionGroup):
        exception = exception.exceptions[0]
    if isinstance(exception, MinerError):
        return exception
    # Before Python 3.13, `Path.resolve` reports a loop of links as a RuntimeError.
    if isinstance(exception, RuntimeError) and _is_link_loop(exception.__context__):
        exception = exception.__context__
    if isinstance(exception, OSError):
        return disk.failure(exception)
    if isinstance(exception, MemoryError):
        return SystemFailure(
            "Out of memory.", remedy("Free some memory, or use fewer {}.", option("workers"))
        )
    # An exception's message may quote a session, so only its type and its place are kept.
    frames = [
        f"{os.path.basename(frame.filename)}:{frame.lineno} {frame.name}"
        for frame in traceback.extract_tb(exception.__traceback__)
    ]
    name = type(exception).__name__
    return InternalError(f"Internal error ({name}).", exception=name, frames=frames)


def _is_link_loop(exception: BaseException | None) -> TypeGuard[OSError]:
    return isinstance(exception, OSError) and exception.errno == errno.ELOOP
