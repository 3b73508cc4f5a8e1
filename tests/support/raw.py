"""A client that is only a socket."""

import json
import socket

from minerd_protocol import PROTOCOL_VERSION


class Raw:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(30)
        self.socket.connect(str(path))
        self.lines = self.socket.makefile("rb")

    def send(self, line):
        self.socket.sendall((line if isinstance(line, bytes) else line.encode()) + b"\n")

    def read(self):
        """The next message that is not a notification, or None at the end."""
        for line in self.lines:
            if "method" not in (message := json.loads(line)):
                return message
        return None

    def call(self, method, **params):
        self.send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
        return self.read()

    def hello(self):
        assert "result" in self.call("daemon.hello", protocolVersion=PROTOCOL_VERSION)
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()
