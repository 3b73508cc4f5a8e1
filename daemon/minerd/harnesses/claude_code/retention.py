"""How long Claude Code keeps a transcript. It deletes the older ones whenever it starts."""

import sys
from pathlib import Path

from minerd.harnesses.claude_code.loading import config_folder, setting
from minerd.harnesses.harness import Environment, Retention

_KEY = "cleanupPeriodDays"
_DEFAULT_DAYS = 30
_MANAGED = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


def retention(environment: Environment, cwd: Path) -> Retention:
    config = config_folder(environment, cwd)
    folder = config / "projects"

    def first_set(*files: Path) -> Retention | None:
        for file in files:
            days = setting(file, _KEY)
            if isinstance(days, int | float) and not isinstance(days, bool) and 1 <= days < 1e15:
                return Retention(folder, int(days), f"{_KEY} in {file}")
        return None

    drop_ins = sorted(_MANAGED.glob("managed-settings.d/*.json"), reverse=True)
    if managed := first_set(*drop_ins, _MANAGED / "managed-settings.json"):
        return managed
    general = first_set(own := config / "settings.json")
    if not general:
        # Claude Code refuses 0, which people write to mean never.
        is_set = setting(own, _KEY) is not None
        reason = f"its default, as {_KEY} in {own} is not 1 or more" if is_set else "its default"
        general = Retention(folder, _DEFAULT_DAYS, reason)
    # Wherever it is started, it sweeps all projects. So a project's setting can only shorten this.
    here = first_set(cwd / ".claude/settings.local.json", cwd / ".claude/settings.json")
    return here if here and here.days < general.days else general
