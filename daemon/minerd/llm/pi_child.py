"""Pi as a one-shot child, with the user's own models and logins and none of their add-ons."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.llm.child import SYSTEM_PROMPT, JsonLines, prepare_files, valid_text

# No session file, extensions, skills, prompt templates, context files or themes.
ISOLATED = ("--no-session", "-ne", "-ns", "-np", "-nc", "--no-themes")
# Pi's way to a local model is an extension too, so `-ne` takes it away.
LOCAL_PROVIDER = "llama.cpp"
LOCAL_EXTENSION = f"builtin:{LOCAL_PROVIDER}"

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
    """Blocks."""
    files = {".pi/settings.json": disk.as_json(_SETTINGS), SYSTEM_PROMPT: system_prompt.encode()}
    prepare_files(folder, files)


def toolless(program: str, extensions: Sequence[str]) -> list[str]:
    loaded = [word for extension in extensions for word in ("-e", extension)]
    # The empty append keeps the user's APPEND_SYSTEM.md out.
    prompts = ["--system-prompt", SYSTEM_PROMPT, "--append-system-prompt", ""]
    return [program, *ISOLATED, "-nt", "-a", *loaded, *prompts]


@dataclass
class Events(JsonLines):
    """Follows Pi's JSON lines, keeping only what tells how the exchange ended."""

    responses: dict[str, Any] = field(default_factory=dict)  # To RPC commands, by command.
    answers: list[dict[str, Any]] = field(default_factory=list)
    compacted: bool = False
    settled: bool = False

    @property
    def last(self) -> dict[str, Any]:
        return self.answers[-1] if self.answers else {}

    @property
    def texts(self) -> list[str]:
        """The text blocks of the last answer, without lone surrogates."""
        blocks = (block for block in self.last.get("content", ()) if block.get("type") == "text")
        return [valid_text(block["text"]) for block in blocks]

    @property
    def model(self) -> str | None:
        """The one that gave the last answer, which a router may have chosen."""
        name = self.last.get("responseModel") or self.last.get("model")
        return f"{self.last.get('provider')}/{name}" if self.answers else None

    def take(self, data: bytes) -> bool:
        return super().take(data) and not self.compacted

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
