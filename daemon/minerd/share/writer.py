"""Chooses the model that writes a human summary. It sends nothing."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.settings import SettingsFile
from minerd.llm.claude import ClaudeModel
from minerd.llm.codex import CodexModel
from minerd.llm.pi import PiModel
from minerd.llm.reply import LanguageModel
from minerd_protocol.errors import AnalystUnavailable
from minerd_protocol.share import Missing

_Probe = Callable[[str | None, Caller, SettingsFile, Path], Awaitable[LanguageModel]]
# A small model is enough. Codex has no lasting name for one.
_PROBES: dict[str, _Probe] = {
    "pi": partial(PiModel.probe, preferred="claude-haiku-4-5"),
    "claude": lambda wanted, *rest: ClaudeModel.probe(wanted or "haiku", *rest),
    "codex": CodexModel.probe,
}
_NONE_INSTALLED = Missing(
    message="None of pi, claude and codex is on your PATH.",
    hint="Install one, such as with `npm install -g @earendil-works/pi-coding-agent`.",
)


async def find_writer(
    analyst: str | None, model: str | None, caller: Caller, settings: SettingsFile, state: Path
) -> LanguageModel | Missing:
    """Raises only if what the caller named cannot work."""
    if analyst:
        return await _PROBES[analyst](model, caller, settings, state)
    # Whoever has set one of them wants nothing sent to the others.
    names: list[str] = [name for name in _PROBES if name == settings.current.analyst]
    names = names or await run_sync(lambda: list(filter(caller.find_program, _PROBES)))
    reasons = []
    for name in names:
        try:
            return await _PROBES[name](model, caller, settings, state)
        except AnalystUnavailable as error:
            if model:
                raise
            reasons.append(error)
    if not reasons:
        return _NONE_INSTALLED
    return Missing(message=" ".join(each.message for each in reasons), hint=reasons[0].hint)
