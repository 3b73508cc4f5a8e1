"""Makes and adds up the counts of what calls to a model have used."""

from collections.abc import Iterable

from minerd_protocol.run import Usage


def usage_of(**counts: float) -> Usage:
    """What is not named is zero."""
    return Usage.model_validate(dict.fromkeys(Usage.model_fields, 0) | counts)


def total(usages: Iterable[Usage]) -> Usage:
    every = list(usages)
    return usage_of(**{name: sum(getattr(u, name) for u in every) for name in Usage.model_fields})


def at_list_prices(cost: float | None, **counts: float) -> Usage:
    """Of one call. None stands for a price that is not known."""
    if cost is None:
        return usage_of(unpriced=1, **counts)
    return usage_of(cost=cost, list_cost=cost, **counts)
