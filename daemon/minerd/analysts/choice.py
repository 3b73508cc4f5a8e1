"""Settles who does a run's tasks. Permission and limits are given afresh each time."""

from pathlib import Path

from minerd.analysts.analyst import Analyst, ChoiceField
from minerd.analysts.table import ANALYSTS, DEFAULT_ANALYST, analyst_named
from minerd.base.caller import Caller
from minerd.base.settings import Settings, SettingsFile
from minerd_protocol._remedies import option, remedy
from minerd_protocol.errors import InvalidParams
from minerd_protocol.run import AnalystChoice, AnalystOffer

_NOUNS: dict[ChoiceField, str] = {
    "model": "A model",
    "max_cost": "A cost limit",
    "command": "A command",
    "delegates": "Delegation",
}


def offer(caller: Caller, settings: Settings) -> AnalystOffer:
    """Blocks."""
    return AnalystOffer(
        available=[a.name for a in ANALYSTS if not a.external and a.is_available(caller)],
        configured=settings.analyst,
        command=settings.command,
        concurrency=settings.concurrency,
    )


async def choose(
    choice: AnalystChoice, caller: Caller, settings: SettingsFile, state: Path
) -> Analyst:
    """Raises before anything is written or sent if the analyst cannot work."""
    settings.check()
    kind = analyst_named(choice.analyst or settings.current.analyst or DEFAULT_ANALYST)
    for field, noun in _NOUNS.items():
        given = getattr(choice, field)
        if given is not None and given is not False and field not in kind.takes:
            takers = [each.name for each in ANALYSTS if field in each.takes]
            raise InvalidParams(
                f"{noun} is for the {' or '.join(takers)} analyst, and this run's is {kind.name}.",
                remedy(
                    "Add {}, or leave out {}.",
                    option("analyst", takers[0]),
                    option(field.replace("_", "-")),
                ),
            )
    return await kind.create(choice, caller, settings, state)
