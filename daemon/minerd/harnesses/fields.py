"""Values from records, which may hold anything."""

from collections.abc import Mapping
from datetime import UTC, datetime

# What a field of the wrong type raises.
MISSHAPEN = (AttributeError, KeyError, TypeError, ValueError)
MISSHAPEN_REASON = "a field is missing or has the wrong type"

# A smaller number is a time in seconds, by which every prompt would seem queued.
_YEAR_1973 = 100_000_000_000
_YEAR_3000 = 32_503_680_000_000
# Sums of counts below this stay within 64 bits.
_MOST = 10**12
_MOST_DOLLARS = 10**6


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def required_text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def count(value: object) -> int:
    """0 for anything that is not a plausible count. Real files have negative ones."""
    if type(value) is int:  # It nearly always is, and this test is the quicker.
        return value if 0 < value < _MOST else 0
    return int(value) if isinstance(value, float) and 0 < value < _MOST else 0


def dollars(value: object) -> float | None:
    return max(0.0, value) if isinstance(value, (int, float)) and value < _MOST_DOLLARS else None


def service(value: object) -> str:
    """Only those that change a call's price."""
    return (
        value
        if value in ("fast", "priority", "ultrafast", "flex") and isinstance(value, str)
        else ""
    )


def milliseconds(value: object) -> int:
    """0 for anything that is not a plausible time."""
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            return 0
        value = round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)
    elif not isinstance(value, (int, float)):
        return 0
    return round(value) if _YEAR_1973 < value < _YEAR_3000 else 0


def read_extent(arguments: Mapping[str, object]) -> str:
    offset, limit = arguments.get("offset"), arguments.get("limit")
    start = f"from line {offset if isinstance(offset, int) else 1}"
    if isinstance(limit, int):
        return f"{limit} lines {start}"
    return start if offset else ""
