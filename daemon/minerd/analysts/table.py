"""Every analyst, in the order in which they are offered."""

from minerd.analysts import command, coordinator, programs
from minerd.analysts.analyst import Analyst
from minerd.analysts.signals import analyst as signals

ANALYSTS: tuple[type[Analyst], ...] = (
    signals.SignalsAnalyst,
    programs.PiAnalyst,
    programs.ClaudeAnalyst,
    programs.CodexAnalyst,
    command.CommandAnalyst,
    coordinator.Coordinator,
)
DEFAULT_ANALYST = ANALYSTS[0].name


def analyst_named(name: str) -> type[Analyst]:
    """Some stored outputs name no analyst, such as one accepted in review. They get the base."""
    return next((each for each in ANALYSTS if each.name == name), Analyst)
