"""The log: one JSON event a line. Events carry identifiers and counts, never session text."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import QueueHandler, QueueListener, RotatingFileHandler
from queue import SimpleQueue

import structlog

from minerd_protocol.errors import MinerError

log: structlog.typing.FilteringBoundLogger = structlog.get_logger()

_LOGGED_DETAILS = ("exception", "frames", "errno", "setting")


@contextmanager
def logging_to(path: str, *, echo: bool) -> Iterator[None]:
    """A thread does the writing, so that no request waits on the disk for it."""
    logger = logging.getLogger("minerd")
    logger.setLevel(logging.INFO)
    logger.propagate = False
    events: SimpleQueue[logging.LogRecord] = SimpleQueue()
    logger.addHandler(QueueHandler(events))
    handlers: list[logging.Handler] = [RotatingFileHandler(path, maxBytes=5_000_000, backupCount=1)]
    if echo:
        handlers.append(logging.StreamHandler(sys.stderr))
    # Libraries log exception messages, which may quote a session.
    logging.getLogger().addHandler(logging.NullHandler())
    logging.raiseExceptions = False
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", key="time"),
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=lambda: logger,
    )
    writer = QueueListener(events, *handlers)
    writer.start()
    try:
        yield
    finally:
        writer.stop()


def error_fields(error: MinerError) -> dict[str, object]:
    """What may be logged of an error. Its message may not."""
    safe = {key: value for key, value in error.details.items() if key in _LOGGED_DETAILS}
    return {"kind": error.kind, **safe}
