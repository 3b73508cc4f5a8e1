"""Pi as a one-shot child, with the user's own models and logins and none of their add-ons."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minerd.base import disk
from minerd.base.caller import Caller

# No session file, extensions, skills, prompt templates, context files or themes.
ISOLATED = ("--no-session", "-ne", "-ns", "-np", "-nc", "--no-themes")
SYSTEM_PROMPT = "system.md"

# Otherwise Pi answers an overflow by summarising the prompt, and hides failures behind retries.
_SETTINGS = {
    "compaction": {"enabled": False},
    "retry": {"enabled": False, "provider": {"maxRetries": 0}},
}


def agent_folder(caller: Caller) -> Path:
    return caller.path(caller.environment.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")


def default_model(caller: Caller) -> str | None:
    """Blocks."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        settings = json.loads((agent_folder(caller) / "settings.json").read_bytes())
        return f"{settings['defaultProvider']}/{settings['defaultModel']}"
    return None


def prepare_folder(folder: Path, system_prompt: str) -> None:
    """Blocks. The child trusts this folder's settings, so it must be minerd's own."""
    disk.make_folders(folder / ".pi")
    for name, data in {
        ".pi/settings.json": disk.as_json(_SETTINGS),
        SYSTEM_PROMPT: system_prompt.encode(),
    }.items():
        if not (folder / name).exists() or (folder / name).read_bytes() != data:
            disk.write(folder / name, data)


def toolless(program: str, extensions: Sequence[Path]) -> list[str]:
    loaded = [word for extension in extensions for word in ("-e", str(extension))]
    # The empty append keeps the user's APPEND_SYSTEM.md out.
    prompts = ["--system-prompt", SYSTEM_PROMPT, "--append-system-prompt", ""]
    return [program, *ISOLATED, "-nt", "-a", *loaded, *prompts]


@dataclass
class Events:
    """Follows Pi's JSON lines, keeping only what tells how the exchange ended."""

    max_line_bytes: int
    responses: dict[str, Any] = field(default_factory=dict)  # To RPC commands, by command.
    answers: list[dict[str, Any]] = field(default_factory=list)
    compacted: bool = False
    settled: bool = False
    overlong: bool = False
    _pending: bytearray = field(default_factory=bytearray)

    @property
    def last(self) -> dict[str, Any]:
        return self.answers[-1] if self.answers else {}

    @property
    def texts(self) -> list[str]:
        """The text blocks of the last answer, without lone surrogates."""
        blocks = (block for block in self.last.get("content", ()) if block.get("type") == "text")
        return [block["text"].encode(errors="replace").decode() for block in blocks]

    @property
    def model(self) -> str | None:
        """The one that gave the last answer, which a router may have chosen."""
        name = self.last.get("responseModel") or self.last.get("model")
        return f"{self.last.get('provider')}/{name}" if self.answers else None

    def take(self, data: bytes) -> bool:
        *whole, rest = data.split(b"\n")
        for end in whole:
            self.overlong |= len(self._pending) + len(end) > self.max_line_bytes
            with suppress(ValueError, KeyError, TypeError):  # An extension may print anything.
                self._note(json.loads(self._pending + end))
            self._pending = bytearray()
        self._pending += rest
        self.overlong |= len(self._pending) > self.max_line_bytes
        return not self.overlong and not self.compacted

    def _note(self, event: dict[str, Any]) -> None:
        match event["type"]:
            case "response":
                self.responses[event["command"]] = event["data"]
            case "message_end" if event["message"]["role"] == "assistant":
                self.answers.append(event["message"])
                self.settled = False
            case "compaction_start":
                self.compacted = True
            case "agent_settled":
                self.settled = True
