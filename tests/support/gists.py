"""GitHub's gist API on loopback, and exports made by real Pi for it to serve."""

import base64
import hashlib
import json
import os
import re
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.model import NODE_BIN, PI_BIN

# The API gives this much of a file, and marks a longer one as truncated.
INLINE_BYTES = 1 << 20
SILENCE = object()
_DATA = re.compile(rb'(<script id="session-data"[^>]*>)[^<]*')


@dataclass
class Answer:
    status: int
    body: bytes | dict = b""
    headers: dict = field(default_factory=dict)


class Host:
    """Answers each path as `answers` says, and notes each request's path and authorization."""

    def __init__(self):
        self.answers = {}
        self.requests = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.host = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class GitHub:
    """Raw files come from another origin than the API, as they really do."""

    def __init__(self, api, raw):
        self.api, self.raw = api, raw

    def new_id(self):
        return hashlib.md5(f"{self.api.url} {len(self.api.answers)}".encode()).hexdigest()

    def answer(self, answer):
        """The id of a gist for which the API gives this answer."""
        id = self.new_id()
        self.api.answers[f"/gists/{id}"] = answer
        return id

    def publish(self, content, name="session.html", id=None):
        id = id or self.new_id()
        self.raw.answers[f"/{id}"] = Answer(200, content)
        file = {
            "filename": name,
            "size": len(content),
            "raw_url": f"{self.raw.url}/{id}",
            "truncated": len(content) > INLINE_BYTES,
            "content": content[:INLINE_BYTES].decode(errors="ignore"),
        }
        self.api.answers[f"/gists/{id}"] = Answer(200, {"id": id, "files": {name: file}})
        return id

    def file(self, id):
        return self.api.answers[f"/gists/{id}"].body["files"]["session.html"]


@contextmanager
def github():
    with Host() as api, Host() as raw:
        yield GitHub(api, raw)


@contextmanager
def closed_port():
    """The URL of a port that is ours, and on which nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


def pi_export(session, folder):
    """What `pi --export` makes of a session's bytes."""
    source, page = folder / "to-export.jsonl", folder / "exported.html"
    source.write_bytes(session)
    path = os.pathsep.join([str(NODE_BIN), os.environ["PATH"]])
    subprocess.run(
        [PI_BIN / "pi", "--export", source, page],
        env={"PATH": path, "HOME": str(folder), "PI_OFFLINE": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    return page.read_bytes()


def refilled(page, data):
    """Pi's page around other data: a test's session, or bytes that Pi would not write."""
    if not isinstance(data, bytes):
        header, *entries = data.records
        data = json.dumps({"header": header, "entries": entries, "leafId": data.leaf}).encode()
    return _DATA.sub(lambda found: found[1] + base64.b64encode(data), page, count=1)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server.host
        host.requests.append((self.path, self.headers["Authorization"]))
        answer = host.answers.get(self.path, Answer(404, {"message": "Not Found"}))
        if answer is SILENCE:
            host.closing.wait()
            return
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in ({"Content-Length": len(body)} | answer.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def do_CONNECT(self):
        """MergedFindings in for a proxy, it refuses every tunnel."""
        self.do_GET()

    def log_message(self, *_):
        pass
