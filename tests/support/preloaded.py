"""Daemons, workers and commands that are forked from a process which has done their imports.

Imports, models and templates are nine tenths of what a small run costs. A fork runs the real `main`
in a process of its own, with the arguments, streams, environment and folder of the process that it
replaces: see `startup/sitecustomize.py`. It does not take over limits or namespaces, it has every
module loaded, and all forks hash strings alike. A test of those things is marked `cold`.
"""

import atexit
import fcntl
import gc
import marshal
import os
import pkgutil
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

_LARGEST_START = 200_000


@cache
def preloader(side, code):
    """The socket of a process that ran `code`, and then loaded the "daemon" or the "client"."""
    folder = tempfile.TemporaryDirectory(prefix="minerd-preloaded-", dir="/tmp")
    path = f"{folder.name}/socket"
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, path, side, code],
        env={
            "HOME": folder.name,
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(Path(__file__).parents[1]),
            "OPENBLAS_NUM_THREADS": "1",  # NumPy would start threads, which a fork does not take.
        },
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    atexit.register(folder.cleanup)
    atexit.register(process.communicate)
    assert process.stdout.readline() == b"ready\n"
    return path


def _load_client():
    from minerd_client.cli import main

    for name in main.list_commands(None):
        main.get_command(None, name)


def _load_daemon():
    sys.modules["rich"] = None  # As in the daemon.
    import_module("genai_prices.data")
    for module in pkgutil.walk_packages(import_module("minerd").__path__, "minerd."):
        import_module(module.name)

    from minerd.base.pattern_set import PatternSet
    from minerd.base.run_format import DocumentKind
    from minerd.base.templates import markdown_environment
    from minerd.publish.markup import html_environment
    from minerd_protocol.base import Model

    for suffix, environment in (".md.j2", markdown_environment()), (".html.j2", html_environment()):
        for template in environment.list_templates():
            if template.endswith(suffix):
                environment.get_template(template)
    # These are built on first use.
    for thing in gc.get_objects():
        if type(thing) is PatternSet:
            thing.matching("")
        elif type(thing) is DocumentKind:
            with suppress(ValueError):
                thing.named_fields({})
        elif type(thing) is type(Model) and issubclass(thing, Model):
            thing.model_rebuild()


def _die_with(link):
    """The kernel kills this process as the other end closes, however that came about."""
    fcntl.fcntl(link, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(link, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(link, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([link], [], [], 0)[0]:
        sys.exit(0)


def _become(link):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.setsid()
    start, streams, *_ = socket.recv_fds(link, _LARGEST_START, 3)
    if not start:
        return
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    program, sys.argv, environment, cwd, umask = marshal.loads(start)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    os.chdir(cwd)
    os.umask(umask)
    gc.enable()
    if program == "daemon":
        link.close()
        import_module("minerd.__main__").main(["--announce"])
    _die_with(link)
    if program == "worker":
        import_module("minerd.app.worker").main()
    try:
        import_module("minerd_client.cli").main(prog_name="miner")
    except SystemExit as ending:
        sys.stdout.flush()
        link.send(bytes([ending.code or 0]))


def _reap(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _serve(path, side, code):
    gc.disable()
    exec(code, {})
    {"daemon": _load_daemon, "client": _load_client}[side]()
    gc.freeze()
    signal.signal(signal.SIGCHLD, _reap)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(path)
    listener.listen()
    print("ready", flush=True)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as link:
            if not os.fork():
                try:
                    listener.close()
                    _become(link)
                except Exception:
                    traceback.print_exc()
                finally:
                    os._exit(0)
    os._exit(0)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
