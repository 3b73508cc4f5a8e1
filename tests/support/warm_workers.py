"""Workers that are forked from a process which has done their imports, which are most of what a
small run costs. They run the real worker's loop on the daemon's own pipes, but are not its
children, so tests of ownership and crashes cannot use them."""

import os
import pkgutil
import socket
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import minerd


def warm_workers(home):
    """Call it before the home's daemon starts."""
    home.env |= {
        "WARM_WORKERS": str(home.path / "workers.sock"),
        "PYTHONPATH": str(Path(__file__).with_name("warm")),
    }
    assert home.spawn(sys.executable, "-P", __file__).stdout.readline() == "ready\n"


def _serve():
    for module in pkgutil.walk_packages(minerd.__path__, "minerd."):
        import_module(module.name)
    from minerd.app import worker
    from minerd.base.templates import markdown_environment
    from minerd.publish.markup import html_environment

    # Compiling the templates takes as long as all the rest of a small report.
    for suffix, environment in (".md.j2", markdown_environment()), (".html.j2", html_environment()):
        for template in environment.list_templates():
            if template.endswith(suffix):
                environment.get_template(template)
    listener = socket.create_server(os.environ["WARM_WORKERS"], family=socket.AF_UNIX)
    print("ready", flush=True)
    while True:
        with listener.accept()[0] as stand_in:
            pipes = socket.recv_fds(stand_in, 1, 2)[1]
            if len(pipes) == 2 and not os.fork():
                for number, pipe in enumerate(pipes):
                    os.dup2(pipe, number)
                worker.main()
            for pipe in pipes:
                os.close(pipe)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


if __name__ == "__main__":
    _serve()
