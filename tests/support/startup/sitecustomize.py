"""Runs first in each Python process of a scratch home, so it imports as little as it can."""

import _signal
import os
import sys


def hold_if_asked(name):
    try:
        os.unlink(os.path.expanduser(f"~/{name}"))
    except FileNotFoundError:
        return
    os.kill(os.getpid(), _signal.SIGSTOP)


def hand_over(program, preloader):
    """Has `support.preloaded` fork the program, if a fork would do. Then this does not return."""
    # Python reads these only as it starts.
    settings = {name for name in os.environ if name.startswith(("PYTHON", "LC_"))}
    if not preloader or settings != {"PYTHONPATH"} or os.environ.get("LANG") != "C.UTF-8":
        return
    import _socket
    import marshal

    link = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    link.connect(preloader)
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    start = marshal.dumps((program, sys.argv, dict(os.environ), os.getcwd(), os.umask(0)))
    link.sendmsg([start], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    if program == "daemon":
        os._exit(0)
    # This stays as its parent's child, with a run's lock and marker, until the fork is gone.
    _signal.signal(_signal.SIGTERM, lambda *_: link.shutdown(_socket.SHUT_WR))
    status = link.recv(1)
    os._exit(status[0] if status else 1)


def prepare(program):
    # A daemon that a run's child started has to replace its own image.
    if program == "worker" or "MINERD_RUN" not in os.environ:
        hand_over(program, os.environ.get("PRELOADED_DAEMON"))
    exec(os.environ.get("CUSTOM_CODE", ""), {})


if "MINERD_RUN" in os.environ:
    hold_if_asked("hold-next-worker")
if sys.orig_argv[-1] == "minerd.app.worker":
    hold_if_asked("hold-any-worker")
    prepare("worker")
elif sys.orig_argv[-1] == "--announce":
    prepare("daemon")
else:
    hand_over("command", os.environ.pop("PRELOADED_COMMAND", None))
