"""What the children that reach a model have in common."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from minerd.base import disk
from minerd.base.caller import Caller
from minerd.base.settings import Settings
from minerd.base.templates import render
from minerd.processes.oneshot import Launch

_PROBE_SECONDS = 60
PROBE_BYTES = 16 << 20
SYSTEM_PROMPT = "system.md"
# Otherwise Claude Code sends the file for each `@path` that history mentions. Any child may be
# Claude Code, or start it.
NO_ATTACHMENTS = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}


def environment_for(caller: Caller, *folder_variables: str) -> dict[str, str]:
    """A child that starts in another folder needs the paths in those variables to be absolute."""
    given = caller.environment
    moved = {name: str(caller.path(given[name])) for name in folder_variables if given.get(name)}
    return {**given, **moved, **NO_ATTACHMENTS}


def within_limits(launch: Launch, settings: Settings) -> Launch:
    return replace(
        launch,
        silence_seconds=settings.analyst_silence_seconds,
        deadline_seconds=settings.analyst_deadline_seconds,
        max_stderr_bytes=settings.max_analyst_stderr_bytes,
    )


def probing(environment: Mapping[str, str], folder: Path) -> Launch:
    """For a child that is only asked about its model."""
    return Launch(
        environment,
        folder,
        _PROBE_SECONDS,
        max_stderr_bytes=PROBE_BYTES,
        deadline_seconds=2 * _PROBE_SECONDS,
    )


def system_prompt() -> str:
    return render("llm/templates/system.md.j2")


def prepare_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Blocks. A child starts in a folder of minerd's own, since it trusts what it finds there."""
    disk.make_folders(folder)
    for name, data in files.items():
        if not (folder / name).exists() or (folder / name).read_bytes() != data:
            disk.make_folders((folder / name).parent)
            disk.write(folder / name, data)


def json_lines(*messages: Mapping[str, Any]) -> str:
    return "".join(f"{json.dumps(message)}\n" for message in messages)


def valid_text(text: str) -> str:
    """Without the lone surrogates that JSON can hold."""
    return text.encode(errors="replace").decode()


@dataclass
class JsonLines:
    """Follows a child's events as they come. A subclass keeps what it needs of each."""

    max_line_bytes: int
    overlong: bool = False
    _pending: bytearray = field(default_factory=bytearray)

    def take(self, data: bytes) -> bool:
        *whole, rest = data.split(b"\n")
        for end in whole:
            self.overlong |= len(self._pending) + len(end) > self.max_line_bytes
            # A wrapper or an extension may print anything.
            with suppress(ValueError, KeyError, TypeError, AttributeError):
                self._note(json.loads(self._pending + end))
            self._pending = bytearray()
        self._pending += rest
        self.overlong |= len(self._pending) > self.max_line_bytes
        return not self.overlong

    def _note(self, event: dict[str, Any]) -> None:
        raise NotImplementedError
