"""Runs a child that is given all its input at once, and collects what it says until it exits."""

import fcntl
import math
import os
import struct
import termios
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from io import FileIO
from pathlib import Path
from typing import Literal

import anyio

from minerd.processes.children import ChildMarker, child

_CHUNK = 1 << 16
_COMPLAINT_BYTES = 4000


@dataclass(frozen=True)
class Launch:
    environment: Mapping[str, str] = field(repr=False)
    cwd: Path
    silence_seconds: float = math.inf
    child_marker: ChildMarker | None = None
    max_stderr_bytes: float = math.inf
    deadline_seconds: float = math.inf


@dataclass
class ChildResult:
    # All but the first were ended: for saying nothing, for taking too long, for saying too much.
    how: Literal["exited", "silent", "overdue", "refused"] = "exited"
    status: int | None = None
    all_read: bool = False  # Every byte of the input went into its pipe, and out again.
    stderr: bytes = b""  # Its end.
    stderr_bytes: int = 0

    @property
    def complaint(self) -> str:
        return self.stderr.decode(errors="replace").strip()


async def run_once(
    command: Sequence[str],
    text: str,
    launch: Launch,
    take: Callable[[bytes], bool],
    answered: Callable[[], bool] = lambda: True,
) -> ChildResult:
    """`take` gets stdout as it comes, and returns False to have the child ended.

    The input stays open until the child has `answered`, for a server that exits at its end.
    """
    result = ChildResult()
    with ExitStack() as pipes:
        # Pipes of our own: asyncio would wait for any grandchild that keeps its pipes open.
        stdin, stdout, stderr = (_pipe(pipes) for _ in range(3))
        streams = stdin[0].fileno(), stdout[1].fileno(), stderr[1].fileno()
        async with (
            child(command, launch.child_marker, launch.environment, launch.cwd, streams) as process,
            anyio.create_task_group() as pumps,
        ):
            scope, may_close = pumps.cancel_scope, anyio.Event()

            deadline = anyio.current_time() + launch.deadline_seconds

            def wait_longer() -> None:
                scope.deadline = min(anyio.current_time() + launch.silence_seconds, deadline)

            def drain(source: FileIO) -> None:
                while result.how != "refused" and (data := source.read(_CHUNK)):
                    wait_longer()
                    if source is stderr[0]:
                        result.stderr = (result.stderr + data)[-_COMPLAINT_BYTES:]
                        result.stderr_bytes += len(data)
                        welcome = result.stderr_bytes <= launch.max_stderr_bytes
                    else:
                        welcome = take(data)
                        if answered():
                            may_close.set()
                    if not welcome:
                        result.how = "refused"
                        scope.cancel()
                    if len(data) < _CHUNK or process.returncode is None:
                        return

            async def listen(source: FileIO) -> None:
                while True:
                    await anyio.wait_readable(source)
                    drain(source)

            async def feed() -> None:
                unsent = memoryview(text.encode())
                while unsent:
                    await anyio.wait_writable(stdin[1])
                    unsent = unsent[stdin[1].write(unsent) or 0 :]
                if not answered():
                    await may_close.wait()
                stdin[1].close()

            for ours in (stdin[1], stdout[0], stderr[0]):
                os.set_blocking(ours.fileno(), False)
            wait_longer()
            pumps.start_soon(feed)
            pumps.start_soon(listen, stdout[0])
            pumps.start_soon(listen, stderr[0])
            result.status = await process.wait()
            drain(stdout[0])
            drain(stderr[0])
            scope.cancel()
        if result.status is None and result.how == "exited":
            result.how = "overdue" if scope.deadline == deadline else "silent"
        result.all_read = stdin[1].closed and not _unread_bytes(stdin[0])
    return result


def _pipe(owner: ExitStack) -> tuple[FileIO, FileIO]:
    reading, writing = os.pipe()
    return owner.enter_context(FileIO(reading, "r")), owner.enter_context(FileIO(writing, "w"))


def _unread_bytes(pipe: FileIO) -> int:
    with suppress(OSError):
        return int(struct.unpack("i", fcntl.ioctl(pipe, termios.FIONREAD, b"\0" * 4))[0])
    return 0
