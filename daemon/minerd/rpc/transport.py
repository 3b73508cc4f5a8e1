"""The private socket, and the lock that makes this the user's one daemon."""

import fcntl
import os
import socket
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from minerd.base import disk
from minerd_protocol._places import MAX_SOCKET_PATH, Places
from minerd_protocol.errors import AlreadyRunning, BadConfig, NotPrivate


@contextmanager
def singleton(places: Places) -> Iterator[None]:
    """The kernel drops the lock however the daemon ends. No child inherits it."""
    disk.make_folders(Path(places.state))
    with open(places.lock, "a+b", buffering=0) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AlreadyRunning(f"minerd is already running: it holds {places.lock}.") from None
        # A full disk must not keep the daemon from starting.
        with suppress(OSError):
            lock.truncate(0)
            lock.write(os.fsencode(places.socket))
        yield


@contextmanager
def listening(path: str, inherited: socket.socket | None = None) -> Iterator[socket.socket]:
    """Call it under the lock, since it replaces any socket that is there. An inherited socket's
    file is left to its owner."""
    if inherited:
        _check_private(Path(path).parent)
        yield inherited
        return
    if len(os.fsencode(path)) > MAX_SOCKET_PATH:
        message = f"The socket's path is over {MAX_SOCKET_PATH} bytes: {path}."
        raise BadConfig(message, "Set MINERD_HOME or XDG_RUNTIME_DIR to a shorter path.")
    address = Path(path)
    disk.make_folders(address.parent)
    _check_private(address.parent)
    address.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        try:
            address.chmod(0o600)
            listener.listen(socket.SOMAXCONN)
            yield listener
        finally:
            address.unlink(missing_ok=True)


def _check_private(folder: Path) -> None:
    info = folder.stat()
    if info.st_uid != os.geteuid():
        hint = "Set MINERD_HOME or XDG_RUNTIME_DIR to a folder of your own."
        raise NotPrivate(f"The socket's folder, {folder}, belongs to another user.", hint)
    if info.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        hint = f"Run `chmod 700 {folder}`, or set MINERD_HOME to a private folder."
        raise NotPrivate(f"Others can write to the socket's folder, {folder}.", hint)
