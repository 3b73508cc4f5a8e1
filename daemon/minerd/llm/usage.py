"""Makes and adds up the counts of what calls to a model have used."""

from collections.abc import Iterable

from minerd_protocol.run import Usage


def usage_of(**counts: float) -> Usage:
    """What is not named is zero."""
    return Usage.model_validate(dict.fromkeys(Usage.model_fields, 0) | counts)


def total(usages: Iterable[Usage]) -> Usage:
    every = list(usages)
    return usage_of(**{name: sum(getattr(u, name) for u in every) for name in Usage.model_fields})
