"""The private socket, and the lock that makes this the user's one daemon."""

import fcntl
import os
import socket
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from minerd.base import disk
from minerd_protocol import _lock
from minerd_protocol._places import MAX_SOCKET_PATH, Places
from minerd_protocol.errors import AlreadyRunning, BadConfig, NotPrivate

# A client takes the lock for a moment, to see whether it is free.
_LOCK_TRIES = 20
_LOCK_PAUSE_SECONDS = 0.01


class Endpoint:
    """What lets clients find this daemon. All of it blocks."""

    def __init__(self, places: Places, inherited: socket.socket | None = None) -> None:
        self._places = places
        disk.make_folders(Path(places.state))
        self._lock = _take_lock(places)
        self._owns_file = inherited is None  # An inherited socket's file is systemd's.
        if inherited:
            self.listener, self.path = inherited, inherited.getsockname()
            _check_private(Path(self.path).parent)
            with suppress(OSError):
                disk.write(Path(places.service_socket), os.fsencode(self.path))
        else:
            self.listener, self.path = _bind(places.socket), places.socket
        self._file = os.lstat(self.path)
        self._name_socket()

    def mend(self) -> bool:
        """Makes the lock or the socket anew if it was deleted. Returns False, and touches nothing,
        if another daemon has the lock by now, or the whole state folder is gone."""
        if not _is_at(self._places.lock, os.fstat(self._lock.fileno())):
            try:
                lost, self._lock = self._lock, _take_lock(self._places)
            except (AlreadyRunning, OSError):
                return False
            lost.close()
            self._name_socket()
        self._keep_socket()
        return True

    def _keep_socket(self) -> None:
        if _is_at(self.path, self._file):
            return
        path = self._places.socket
        # At a logout the whole runtime folder goes, and only the system may make that again.
        if os.path.lexists(path) or not Path(path).parents[1].is_dir():
            path = os.path.join(self._places.state, os.path.basename(path))
        self.listener, self.path, self._owns_file = _bind(path), path, True
        self._file = os.lstat(path)
        self._name_socket()

    def close(self) -> None:
        # While the listener is open, no other file can be given its inode.
        if self._owns_file and _is_at(self.path, self._file):
            Path(self.path).unlink(missing_ok=True)
        self.listener.close()
        self._lock.close()

    def _name_socket(self) -> None:
        with suppress(OSError):  # A full disk must not keep the daemon from starting.
            self._lock.truncate(0)
            self._lock.write(os.fsencode(self.path))


def _take_lock(places: Places) -> BinaryIO:
    """The kernel drops it however the daemon ends. No child inherits it."""
    lock = open(places.lock, "a+b", buffering=0)  # noqa: SIM115
    for _ in range(_LOCK_TRIES):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_LOCK_PAUSE_SECONDS)
        else:
            return lock
    lock.close()
    name = _lock.named(_lock.holder(places))
    raise AlreadyRunning(f"{name} is already running: it holds {places.lock}.")


def _bind(path: str) -> socket.socket:
    """Call it with the lock, since it replaces any socket that is there."""
    if len(os.fsencode(path)) > MAX_SOCKET_PATH:
        message = f"The socket's path is over {MAX_SOCKET_PATH} bytes: {path}."
        raise BadConfig(message, "Set MINERD_HOME or XDG_RUNTIME_DIR to a shorter path.")
    address = Path(path)
    disk.make_folders(address.parent)
    _check_private(address.parent)
    address.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    address.chmod(0o600)
    listener.listen(socket.SOMAXCONN)
    return listener


def _is_at(path: str, file: os.stat_result) -> bool:
    try:
        return os.path.samestat(os.lstat(path), file)
    except (FileNotFoundError, NotADirectoryError):
        return False


def _check_private(folder: Path) -> None:
    info = folder.stat()
    if info.st_uid != os.geteuid():
        hint = "Set MINERD_HOME or XDG_RUNTIME_DIR to a folder of your own."
        raise NotPrivate(f"The socket's folder, {folder}, belongs to another user.", hint)
    if info.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        hint = f"Run `chmod 700 {folder}`, or set MINERD_HOME to a private folder."
        raise NotPrivate(f"Others can write to the socket's folder, {folder}.", hint)
