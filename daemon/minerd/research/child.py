"""One Pi child: its command line, its prompt, and what its ending comes to."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.settings import Settings, SettingsFile
from minerd.base.templates import render
from minerd.llm import pi_child
from minerd.llm.child import environment_for
from minerd.llm.failures import CallFailure
from minerd.llm.pi import INSTALL_HINT, PI
from minerd.processes.children import ChildMarker
from minerd.processes.keeper import kept
from minerd.processes.oneshot import ChildResult, Launch, run_once
from minerd.research.scratch import Scratch
from minerd.research.transcript import Transcript
from minerd_protocol.errors import LimitExceeded, ResearchFailed

_NARROWER = "Ask a shorter or narrower question."
_CHECK_PI = "Check that `pi` answers a prompt in that folder."
# An analyst's hints for these failures name options that research does not have.
_HINTS = {"wait": "Try again later.", "skip": _NARROWER, "again": _CHECK_PI}


@dataclass(frozen=True)
class Researcher:
    command: list[str]
    caller: Caller
    settings: Settings
    expected_model: str | None  # Pi's default, unless the caller chose a model.

    @classmethod
    def find(cls, caller: Caller, model: str | None, settings: SettingsFile) -> Self:
        """Blocks."""
        if (program := caller.find_program("pi")) is None:
            raise ResearchFailed("Research needs pi, which is not on your PATH.", INSTALL_HINT)
        if not caller.cwd.is_dir():
            raise ResearchFailed(f"There is no folder {caller.cwd}.", "Ask from another folder.")
        # No -a: whether the folder's own Pi settings count stays the user's decision.
        command = [program, "--print", "--mode", "json", *pi_child.ISOLATED, "--tools", "read,bash"]
        for extension in settings.pi_extensions(caller):
            command += ["-e", extension]
        expected = None if model else pi_child.default_model(caller)
        if (model or expected or "").startswith(f"{pi_child.LOCAL_PROVIDER}/"):
            command += ["-e", pi_child.LOCAL_EXTENSION]
        if model:
            command += ["--model", model]
        return cls(command, caller, settings.current, expected)

    async def ask(
        self, query: str, scratch: Scratch, on_activity: Callable[[str, bool], None], *, retry: bool
    ) -> Transcript:
        """Returns only if the child ended well, though its answer may be empty."""
        settings = self.settings
        prompt = await run_sync(_prompt, query, self.caller.cwd, scratch.path, retry)
        transcript = Transcript(
            settings.max_research_line_bytes,
            max_bytes=settings.max_research_stdout_bytes,
            on_activity=on_activity,
        )
        launch = Launch(
            environment_for(self.caller),
            self.caller.cwd,
            child_marker=ChildMarker(None, scratch.marker),
            max_stderr_bytes=settings.max_research_stderr_bytes,
        )
        # On stdin, a prompt has no limit to its length, and none of it is an option or an @file.
        result = await run_once(kept(self.command), prompt, launch, transcript.take)
        _check_limits(transcript, result, settings)
        _check_ending(transcript, result)
        return transcript


def _prompt(query: str, folder: Path, scratch: Path, retry: bool) -> str:
    template = "research/templates/prompt.md.j2"
    return render(template, query=query, folder=folder, scratch=scratch, retry=retry).rstrip()


def _check_limits(transcript: Transcript, result: ChildResult, settings: Settings) -> None:
    for passed, setting, what in (
        (transcript.byte_count > transcript.max_bytes, "max_research_stdout_bytes", "stdout"),
        (transcript.overlong, "max_research_line_bytes", "longest line"),
        (
            result.stderr_bytes > settings.max_research_stderr_bytes,
            "max_research_stderr_bytes",
            "stderr",
        ),
    ):
        if passed:
            message = settings.exceeded(setting, f"The research child's {what}").message
            hint = f"Ask a narrower question, or raise {setting} in config.toml."
            raise LimitExceeded(message, hint, setting=setting)


def _check_ending(transcript: Transcript, result: ChildResult) -> None:
    """Pi exits with 0 whatever the provider did, so the last message decides."""
    reason = transcript.last.get("stopReason")
    if transcript.query_overflowed:
        raise ResearchFailed("The query does not fit the model's context.", _NARROWER)
    if reason == "error":
        raise _failure("The provider failed", str(transcript.last.get("errorMessage", "")))
    if result.status:
        raise _failure(f"Pi exited with status {result.status}", result.complaint)
    if reason == "length":
        message = "The answer was cut off at the model's output limit."
        raise ResearchFailed(message, _NARROWER, partialAnswer=transcript.text)
    if reason != "stop" or not transcript.settled:
        raise _failure("Pi ended before it had answered", result.complaint)


def _failure(what: str, said: str) -> ResearchFailed:
    failure = CallFailure.of(PI, what, said)
    return ResearchFailed(failure.message, _HINTS.get(failure.next_step, failure.hint))
