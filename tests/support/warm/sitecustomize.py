"""Makes each worker hand its pipes to `support.warm_workers`, and wait until that is done."""

import os
import runpy
import socket
import sys

if sys.orig_argv[-1] == "minerd.app.worker":
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ["WARM_WORKERS"])
        socket.send_fds(server, [b"."], [0, 1])
        server.recv(1)
    os._exit(0)
if "FAILING_DISK" in os.environ:
    runpy.run_path(os.path.join(os.path.dirname(__file__), "../failing_disk/sitecustomize.py"))
