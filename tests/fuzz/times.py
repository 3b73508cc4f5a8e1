"""A typed time is refused with a remedy, or gives bounds that mean the same when typed again."""

from datetime import UTC, datetime, timedelta

from fuzz.inputs import text
from minerd.base.timeframe import resolve
from minerd_protocol.errors import InvalidParams
from minerd_protocol.selection import Timeframe

# ruff: noqa: SIM905
WORDS = [
    *"2026 0001 9999 1969 03 11 29 31 3 0 14:00 02:30 24:00 23:59:60".split(),
    *["999999", "1e9", "+05:45", "-2359"],
    *"- - / . T Z W d h w mo y min m am pm nov march feb sun utc est gmt+3 nan inf th".split(),
    *["2026-03-29", "2026-11-01T", "last ", " ago", "this week", "today", "now", " ", " ", " "],
]
ZONES = ["UTC", "Europe/Berlin", "America/Santiago", "Pacific/Apia", "EST5EDT", "UTC+3"]
ZONE_PARTS = ["UTC", "GMT", "EST", "EDT", "+", "-", "5", "24", "99", ":30", ",M3.2.0", ",J0", "/2"]


def check(random, folder):
    now = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=random.randrange(9000))
    zone = random.choice([*ZONES, None]) or text(random, ZONE_PARTS).lstrip(":/.")
    typed = text(random, WORDS, 5)
    try:
        start = resolve(typed, None, zone, now).start
        frame = resolve(None, typed, zone, now)
    except InvalidParams as refusal:
        assert refusal.hint  # noqa: PT017
        return
    if start is None:
        assert frame.end is None
        return
    assert timedelta(0) <= frame.end - start <= timedelta(days=368)
    # Old offsets from UTC have seconds, which RFC 3339 drops.
    sent = Timeframe.model_validate_json(frame.model_dump_json())
    assert abs(sent.end - frame.end) < timedelta(minutes=1)
    assert resolve(start.isoformat(), None, zone, now).start == start
    assert resolve(f" {typed.upper()}\t", None, zone, now).start == start or not typed.isascii()
