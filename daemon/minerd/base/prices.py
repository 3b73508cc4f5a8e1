"""Models' list prices, from the data that `genai-prices` bundles. A subscription does not pay them.

All of it blocks. The library is loaded at the first call, since it takes 0.2 s and 30 MB.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

# Below every threshold above which a long prompt costs more.
_SHORT_CALL = 1000
# Claude Code marks a context window in the name, as in `name[1m]`.
_WINDOW_MARK = re.compile(r"\[\w+\]$")


@dataclass(frozen=True)
class Prices:
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


def list_cost(
    model: str,
    provider: str | None = None,
    *,
    input: int = 0,
    output: int = 0,
    cache_read: int = 0,
    cache_write: int = 0,
    at: datetime | None = None,
) -> float | None:
    """US dollars for one call, or None if the price is unknown. `input` leaves out the cache.

    Never give it a sum of calls: that would be priced as one long prompt.
    """
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=input + cache_read + cache_write,
        output_tokens=output,
        cache_read_tokens=cache_read,
        cache_write_tokens=cache_write,
    )
    name = _WINDOW_MARK.sub("", model)
    # A gateway has no list of its own, and may write `maker/name`.
    for seller, known_as in dict.fromkeys([(provider, name), (None, name.rpartition("/")[2])]):
        with suppress(LookupError):
            found = calc_price(usage, known_as, provider_id=seller, genai_request_timestamp=at)
            # The data also lists models for which it has no price.
            if found.model_price.input_mtok is not None:
                return float(found.total_price)
    return None


def list_prices(model: str, provider: str | None = None) -> Prices | None:
    """Today's, for a prompt of ordinary length."""
    read = list_cost(model, provider, input=_SHORT_CALL)
    written = list_cost(model, provider, output=_SHORT_CALL)
    if read is None or written is None:
        return None
    return Prices(read * 1e6 / _SHORT_CALL, written * 1e6 / _SHORT_CALL)
