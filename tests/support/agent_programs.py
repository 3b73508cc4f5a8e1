"""The real Claude Code and Codex, set up to use a scripted model on loopback."""

import base64
import json
import os
import sys
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from support.model import HANG, CutOff, Handler, Model, Refusal, Use, text_of

# `make test` installs them there. The native programs need no Node.
_PACKAGES = Path(sys.prefix, "agents/node_modules")
_PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-*/claude",
    "codex": "@openai/codex-*/vendor/*/bin/codex",
}
# Every answer reads 800 new tokens and 200 cached ones, and writes 100.
NEW, CACHED, WRITTEN = 800, 200, 100


@dataclass
class Failure(Refusal):
    fields: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


def installed(name):
    program = next(_PACKAGES.glob(_PROGRAMS[name]), None)
    if program is None and not os.environ.get("REQUIRE_AGENTS"):
        pytest.skip(f"{name} is not installed; `make agents` does that")
    assert program, f"{name} is not installed"
    return program


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def _token(expires):
    claims = {"exp": expires, "https://api.openai.com/auth": {"chatgpt_account_id": "account"}}
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.c2ln"


class Provider(Model):
    """It speaks Anthropic's and OpenAI's protocol. As their proxy, it refuses every other host."""

    def __init__(self):
        super().__init__(_Handler)
        self.other_hosts = []
        self.refreshes = 0

    def prompt_of(self, request):
        messages = request.get("messages") or request["input"]
        return text_of([each for each in messages if each.get("role") == "user"][-1])

    def set_up(self, name, home, *, logged_in=True):
        """Installs that program for the user of the folder `home`. Returns their variables."""
        (home / "bin").mkdir(exist_ok=True)
        (home / "bin" / name).unlink(missing_ok=True)
        (home / "bin" / name).symlink_to(installed(name))
        (self._set_up_claude if name == "claude" else self._set_up_codex)(home, logged_in)
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), self.url) | {"NO_PROXY": "127.0.0.1"}
        return {"HOME": str(home), "PATH": f"{home / 'bin'}{os.pathsep}{os.defpath}", **proxies}

    def _set_up_claude(self, home, logged_in):
        """A subscription, through a gateway that the settings name."""
        write(home / ".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": self.url}})
        login = {
            "accessToken": "key-of-the-caller",
            "expiresAt": 4e12,
            "scopes": ["user:inference"],
            "subscriptionType": "max",
        }
        write(home / ".claude/.credentials.json", {"claudeAiOauth": login} if logged_in else {})

    def _set_up_codex(self, home, logged_in):
        """An API key from `codex login`, through a provider of the user's own."""
        provider = f'name = "Scripted"\nbase_url = "{self.url}/v1"\nrequires_openai_auth = true\n'
        config = f'model_provider = "scripted"\n[model_providers.scripted]\n{provider}'
        write(home / ".codex/config.toml", config)
        write(home / ".codex/auth.json", {"OPENAI_API_KEY": "key-of-the-caller"})
        if not logged_in:
            (home / ".codex/auth.json").unlink()

    def log_in_to_chatgpt(self, home):
        """Codex's built-in provider, and a login that is due for a refresh. Returns variables."""
        config = (
            f'openai_base_url = "{self.url}/v1"\nchatgpt_base_url = "{self.url}/backend-api/"\n'
        )
        write(home / ".codex/config.toml", f"{config}features.enable_request_compression = false")
        tokens = {"id_token": _token(1), "access_token": _token(1), "refresh_token": "refresh-0"}
        login = {"tokens": tokens | {"account_id": "account"}, "auth_mode": "chatgpt"}
        write(home / ".codex/auth.json", login | {"last_refresh": "2026-01-01T00:00:00Z"})
        return {"CODEX_REFRESH_TOKEN_URL_OVERRIDE": f"{self.url}/oauth/token"}

    def refresh(self):
        self.refreshes += 1
        token = _token(int(time.time()) + 86_400)
        renewed = f"refresh-{self.refreshes}"
        return {"id_token": token, "access_token": token, "refresh_token": renewed}


class _Handler(Handler):
    def do_CONNECT(self):
        self.server.model.other_hosts.append(self.path)
        self.answer(403, "text/plain", "")

    def do_GET(self):
        if self.path.endswith("/accounts/check"):
            routing = ("workspace_backend_origin", "account_routing_override")
            account = {"id": "account", **dict.fromkeys(routing, "NO_CONSTRAINT")}
            self.answer(200, "application/json", json.dumps({"accounts": [account]}))
        else:  # 426 has Codex do without a WebSocket.
            self.answer(426 if self.path.endswith("/responses") else 404, "text/plain", "")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/oauth/token":
            self.answer(200, "application/json", json.dumps(self.server.model.refresh()))
            return
        key = self.headers["Authorization"] or self.headers["X-Api-Key"]
        reply = self.server.model.reply(request | {"key": key})
        if isinstance(reply, Refusal):
            error = {"type": "error", "message": reply.message, **getattr(reply, "fields", {})}
            body = json.dumps({"type": "error", "error": error})
            self.answer(
                reply.status, "application/json", body, getattr(reply, "headers", {}).items()
            )
        elif reply is not HANG:
            whole = not isinstance(reply, CutOff)
            protocol = _messages if "messages" in request else _responses
            events = protocol(request["model"], reply if whole else reply.text, whole)
            lines = (
                f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
                for kind, fields in events
            )
            self.answer(200, "text/event-stream", "".join(lines))


def _messages(model, text, whole):
    usage = {"input_tokens": NEW, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    message = {"id": uuid.uuid4().hex, "type": "message", "role": "assistant", "content": []}
    yield "message_start", {"message": message | {"model": model, "usage": usage}}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    end = {"stop_reason": "end_turn" if whole else "max_tokens"}
    if isinstance(use := text, Use):
        id = f"toolu_{uuid.uuid4().hex}"
        block = {"type": "tool_use", "id": id, "name": use.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(use.arguments)}
        end = {"stop_reason": "tool_use"}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": end, "usage": {"output_tokens": WRITTEN}}
    yield "message_stop", {}


def _responses(model, text, whole):
    response = {"id": uuid.uuid4().hex}
    yield "response.created", {"response": response}
    item = {"type": "message", "role": "assistant", "id": uuid.uuid4().hex}
    item["content"] = [{"type": "output_text", "text": text}]
    if isinstance(use := text, Use):  # Codex's models call every tool from a script.
        script = f"text(await tools.{use.name}({json.dumps(use.arguments)}))"
        item = {"type": "custom_tool_call", "call_id": item["id"], "name": "exec", "input": script}
    yield "response.output_item.done", {"item": item}
    usage = {
        "input_tokens": NEW + CACHED,
        "input_tokens_details": {"cached_tokens": CACHED},
        "output_tokens": WRITTEN,
        "total_tokens": NEW + CACHED + WRITTEN,
    }
    if whole:
        yield "response.completed", {"response": response | {"usage": usage}}
    else:
        details = {"incomplete_details": {"reason": "max_output_tokens"}}
        yield "response.incomplete", {"response": response | details}
