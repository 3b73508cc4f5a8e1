"""Every harness that minerd reads. No other module outside a harness's package names it."""

from importlib import import_module

from minerd.harnesses.harness import Harness

# Each has a module `harness`, which defines HARNESS. Lists for people keep this order.
_PACKAGES = (
    "pi",
    "claude_code",
    "codex",
    "opencode",
    "gemini_cli",
    "copilot_cli",
)

HARNESSES: tuple[Harness, ...] = tuple(
    import_module(f"minerd.harnesses.{package}.harness").HARNESS for package in _PACKAGES
)
