"""Models' prices: the list that `genai-prices` bundles, and over it `prices` in config.toml.

All of it blocks. The library is loaded at the first need, since it takes 0.2 s and 30 MB.
"""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from minerd.base.price_settings import OwnPrice

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

# A price changes at midnight or, for off-peak hours, on the half hour.
_PERIOD = 30 * 60 * 1000
# Claude Code marks a context window in the name, as in `name[1m]`.
_WINDOW_MARK = re.compile(r"\[\w+\]$")
_DATE = re.compile(r"-\d{4}-?\d\d-?\d\d$")
# What runs on the user's own machine does not cost what its maker's service does.
_LOCAL = frozenset(("llama.cpp", "llamacpp", "lmstudio", "local", "ollama", "oss", "vllm"))
_FAST = ("fast", "priority")
# Each kind of token, and the kind that it costs the same as if it has no price of its own.
_KINDS = {
    "input": None,
    "output": None,
    "cache_read": "input",
    "cache_write": "input",
    "cache_write_1h": "cache_write",
}


@dataclass(frozen=True)
class Prices:
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Rates(NamedTuple):
    """US dollars for a million tokens, in one call."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    lacks_service: bool = False  # They are the standard service's, as no others are known.

    def of(
        self,
        input: int = 0,
        output: int = 0,
        cache_read: int = 0,
        cache_write: int = 0,
        cache_write_1h: int = 0,
    ) -> float:
        """`input` leaves out the cache, and `cache_write_1h` is part of `cache_write`."""
        return (
            input * self.input
            + output * self.output
            + cache_read * self.cache_read
            + (cache_write - cache_write_1h) * self.cache_write
            + cache_write_1h * self.cache_write_1h
        ) / 1e6


# Each has the rates for a prompt of more tokens than its number. The longest comes first.
_Tiers = list[tuple[int, Rates]]


class PriceList:
    """A model is named `provider/id`, or by its id alone."""

    def __init__(self, own: Mapping[str, OwnPrice]) -> None:
        self._own = {name.lower(): price for name, price in sorted(own.items())}
        self._tiers: dict[tuple[str, str, int], _Tiers] = {}

    @property
    def edition(self) -> str:
        """It changes whenever a price may have. It does not load the library."""
        return f"{_library_version()} {self._own}"

    def rates(self, model: str, at: int, context: int, service: str = "") -> Rates | None:
        """For a call at that time that reads `context` tokens. None if the price is unknown."""
        key = model, service, at // _PERIOD
        if (tiers := self._tiers.get(key)) is None:
            tiers = self._tiers[key] = self._find(model, service, at)
        for start, rates in tiers:
            if context > start:
                return rates
        return None

    def cost(
        self, model: str, *, input: int, output: int, cache_read: int, cache_write: int
    ) -> float | None:
        """Of one call, made now. A sum of calls would be priced as one long prompt."""
        rates = self.rates(model, int(time.time() * 1000), input + cache_read + cache_write)
        return rates.of(input, output, cache_read, cache_write) if rates else None

    def ordinary(self, model: str) -> Prices | None:
        """Today's, for a prompt of ordinary length."""
        rates = self.rates(model, int(time.time() * 1000), 0)
        return Prices(rates.input, rates.output) if rates else None

    def _own_price(self, model: str) -> OwnPrice:
        """The longest name that fits holds."""
        for name in (model, _DATE.sub("", model)):
            if fitting := [each for each in self._own if f"/{name}".endswith(f"/{each}")]:
                return self._own[max(fitting, key=len)]
        return OwnPrice()

    def _find(self, model: str, service: str, at: int) -> _Tiers:
        model = _WINDOW_MARK.sub("", model).lower()
        own = self._own_price(model)
        given = {kind: price for kind in _KINDS if (price := getattr(own, kind)) is not None}
        factor = own.fast if service in _FAST else None
        prices: dict[str, Any] = {}
        if listed := _listed(own.like or model):
            moment = datetime.fromtimestamp(at / 1000, UTC)
            prices = _by_kind(listed, moment)
            if service and not factor:
                special = _by_kind(listed, moment, service)
                if special != prices and not given:
                    prices, factor = special, 1
                else:
                    factor = _factor_of(listed, service)
        prices |= given
        if "input" not in prices or "output" not in prices:
            return []
        for kind, same_as in _KINDS.items():
            if same_as:
                prices.setdefault(kind, prices[same_as])
        starts = {tier.start for each in prices.values() for tier in getattr(each, "tiers", ())}

        def above(start: int) -> Rates:
            values = (_price_above(prices[kind], start) * (factor or 1) for kind in _KINDS)
            return Rates._make((*values, bool(service and not factor)))

        return [(start, above(start)) for start in sorted({-1, *starts}, reverse=True)]


def _by_kind(model: "ModelInfo", moment: datetime, service: str = "") -> dict[str, Any]:
    prices = model.get_prices(moment, {"speed": service, "service_tier": service})
    return {kind: p for kind in _KINDS if (p := getattr(prices, f"{kind}_mtok")) is not None}


def _factor_of(model: "ModelInfo", service: str) -> float | None:
    """Today's. The list dates a service's price from when it was looked up, not from its start."""
    now = datetime.now(UTC)
    standard, special = (_price_above(_by_kind(model, now, s)["input"], -1) for s in ("", service))
    return special / standard if standard and special != standard else None


def _price_above(price: Any, start: int) -> float:
    reached = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= start]
    return float(reached[-1] if reached else getattr(price, "base", price))


@lru_cache(1024)
def _listed(model: str) -> "ModelInfo | None":
    provider, slash, id = model.partition("/")
    if not model or (slash and provider in _LOCAL):
        return None
    from genai_prices import Usage, calc_price

    # A gateway has no list of its own, and may write `maker/name`.
    for seller, name in [*[(provider, id)] * bool(slash), (None, model.rpartition("/")[2])]:
        with suppress(LookupError):
            found = calc_price(Usage(input_tokens=1), name, provider_id=seller)
            # The data also lists models for which it has no price.
            if found.model_price.input_mtok is not None:
                return found.model
    return None


@cache
def _library_version() -> str:
    from importlib.metadata import version

    return version("genai-prices")
