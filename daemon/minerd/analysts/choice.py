"""Settles who does a run's tasks. Permission and limits are given afresh each time."""

from collections.abc import Mapping
from pathlib import Path

from pydantic.alias_generators import to_camel

from minerd.analysts.analyst import Analyst, ChoiceField
from minerd.analysts.table import ANALYSTS, DEFAULT_ANALYST, analyst_named
from minerd.base.caller import Caller
from minerd.base.settings import Settings, SettingsFile
from minerd_protocol._remedies import option, remedy
from minerd_protocol.base import Analyst as AnalystName
from minerd_protocol.errors import AnalystUnavailable, InvalidParams
from minerd_protocol.run import AnalystChoice, AnalystInfo, AnalystOffer

_NOUNS: dict[ChoiceField, str] = {
    "model": "A model",
    "max_cost": "A cost limit",
    "command": "A command",
    "delegates": "Delegation",
}


def describe(kind: type[Analyst]) -> AnalystInfo:
    return AnalystInfo(
        name=kind.name,
        description=kind.description,
        calls_model=kind.needs_permission,
        options=sorted(map(to_camel, kind.takes)),
    )


def offer(caller: Caller, settings: Settings) -> AnalystOffer:
    """Blocks."""
    own = [each for each in ANALYSTS if not each.external]
    available = [each for each in own if each.is_available(caller)]
    ranked = _ranked(available, settings, {})
    return AnalystOffer(
        available=[each.name for each in available],
        configured=settings.analyst,
        command=settings.command,
        concurrency=settings.concurrency,
        installed=[describe(each) for each in sorted(available, key=lambda a: a.rule_based)],
        missing=[describe(each) for each in own if each not in available],
        suggested=settings.analyst or ranked[0].name,
    )


def ready(caller: Caller, settings: Settings, sessions: Mapping[str, int]) -> list[type[Analyst]]:
    """Blocks. Those that need no further word, best first for so many sessions of each harness."""
    available = [each for each in ANALYSTS if not each.external and each.is_available(caller)]
    return _ranked(available, settings, sessions)


def _ranked(
    available: list[type[Analyst]], settings: Settings, sessions: Mapping[str, int]
) -> list[type[Analyst]]:
    return sorted(
        (each for each in available if settings.command or "command" not in each.takes),
        key=lambda each: (each.rule_based, -sessions.get(each.harness or "", 0)),
    )


async def propose(
    choice: AnalystChoice,
    candidates: list[type[Analyst]],
    caller: Caller,
    settings: SettingsFile,
    state: Path,
) -> tuple[Analyst, dict[AnalystName, str]]:
    """The one that was named, or else the first candidate that takes the options and can work.
    With it comes why each before it cannot, such as that nobody is logged in."""
    if choice.analyst or settings.current.analyst:
        return await choose(choice, caller, settings, state), {}
    given = _given(choice)
    fitting = [each for each in candidates if each.takes >= set(given)]
    # With no such candidate, the one that would take the options says what it lacks.
    fitting = fitting or [each for each in ANALYSTS if each.takes >= set(given)][:1]
    failures: dict[AnalystName, AnalystUnavailable] = {}
    for kind in fitting or candidates[:1]:
        try:
            named = choice.model_copy(update={"analyst": kind.name})
            analyst = await choose(named, caller, settings, state)
        except AnalystUnavailable as error:
            failures[kind.name] = error
        else:
            return analyst, {name: f"{e.message} {e.hint}".strip() for name, e in failures.items()}
    raise next(iter(failures.values()))


def _given(choice: AnalystChoice) -> list[ChoiceField]:
    values = ((field, getattr(choice, field)) for field in _NOUNS)
    return [field for field, value in values if value is not None and value is not False]


async def choose(
    choice: AnalystChoice, caller: Caller, settings: SettingsFile, state: Path
) -> Analyst:
    """Raises before anything is written or sent if the analyst cannot work."""
    settings.check()
    kind = analyst_named(choice.analyst or settings.current.analyst or DEFAULT_ANALYST)
    for field in _given(choice):
        if field not in kind.takes:
            noun = _NOUNS[field]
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
