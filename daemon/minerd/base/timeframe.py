"""Reads times as people type them, in the caller's time zone."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil import parser, tz
from dateutil.relativedelta import relativedelta

from minerd_protocol.errors import InvalidParams
from minerd_protocol.selection import Timeframe

_HINT = "Write it like 7d, 2 weeks, yesterday, 2026-11, 2026-11-03 or 2026-11-03T14:00."
_MOMENT = relativedelta(microseconds=1000)
_DAY, _MONTH, _YEAR = relativedelta(days=1), relativedelta(months=1), relativedelta(years=1)
_UNITS = {
    "min|mins|minutes?": relativedelta(minutes=1),
    "h|hrs?|hours?": relativedelta(hours=1),
    "d|days?": _DAY,
    "w|wks?|weeks?": relativedelta(weeks=1),
    "mos?|months?": _MONTH,
    "y|yrs?|years?": _YEAR,
}
_AGO = re.compile(r"(?:(?:last|past) )?(?:(\d{1,6}) ?|an? |one )?([a-z]+)(?: ago)?")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)(?:[-/.](\d{4}|\d\d))?")
_MONTH_NAME = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")

# A stretch of time: where it starts and how long it lasts.
_Span = tuple[datetime, relativedelta]


def zone(name: str) -> tzinfo:
    """The zone that a `TZ` value means. As in libc, an unknown one means UTC."""
    name = name.removeprefix(":") or "/etc/localtime"
    try:
        # `gettz` gives these the opposite sign.
        posix = re.fullmatch(r"(UTC|GMT)[+-]\d\d?(:\d\d)?", name)
        found = tz.tzstr(name, posix_offset=True) if posix else tz.gettz(name)
        datetime.now(found).isoformat()  # A rule that makes no sense fails only when it is used.
    except Exception:  # dateutil raises whatever a malformed name leads it into.
        return UTC
    return found or UTC


def day(milliseconds: int, where: tzinfo) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, where).date().isoformat()


def moment(milliseconds: int, time_zone: str) -> datetime:
    """With a fixed offset, as the protocol has it."""
    local = datetime.fromtimestamp(milliseconds / 1000, zone(time_zone))
    return datetime.fromisoformat(local.isoformat())


def resolve(since: str | None, until: str | None, time_zone: str, now: datetime) -> Timeframe:
    now = now.astimezone(zone(time_zone))
    start, end = _bound(since, now, closing=False), _bound(until, now, closing=True)
    if start and end and start >= end:
        message = f"The timeframe is empty: {since} is not before {until}."
        raise InvalidParams(message, "Swap the two, or leave one out.")
    return Timeframe(
        since=since if start else None,
        until=until if end else None,
        start=start,
        end=end,
        time_zone=time_zone,
    )


def _bound(typed: str | None, now: datetime, *, closing: bool) -> datetime | None:
    text = " ".join((typed or "").lower().split())
    if text in ("", "all", "all time"):
        return None
    try:
        start, length = _span(text, now)
        # In some zones the clocks skip midnight.
        moment = tz.resolve_imaginary(start).astimezone(UTC)
        if closing and length == _MOMENT:
            moment += length
        elif closing:
            moment = tz.resolve_imaginary(start + length)
        return datetime.fromisoformat(moment.astimezone(now.tzinfo).isoformat())
    except (ValueError, OverflowError):
        raise InvalidParams(f"{typed!r} is not a time that minerd can read.", _HINT) from None


def _span(text: str, now: datetime) -> _Span:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    named = {
        "now": (now, _MOMENT),
        "today": (today, _DAY),
        "yesterday": (today - _DAY, _DAY),
        "this week": (today - timedelta(days=today.weekday()), _DAY * 7),
        "this month": (today.replace(day=1), _MONTH),
        "this year": (today.replace(month=1, day=1), _YEAR),
    }
    if text in named:
        return named[text]
    if ago := _AGO.fullmatch(text):
        if ago[2] == "m":
            raise InvalidParams(f"{text!r} is ambiguous.", "Write min for minutes, mo for months.")
        for names, unit in _UNITS.items():
            if re.fullmatch(names, ago[2]):
                # Hours pass whatever the clocks do; days go by the calendar.
                base = now.astimezone(UTC) if unit.hours or unit.minutes else now
                return base - unit * int(ago[1] or 1), _MOMENT
    if date := _YEAR_FIRST.fullmatch(text):
        parts = [int(part) for part in date.groups() if part]
        year, month, day_of_month = [*parts, 1, 1][:3]
        length = (_YEAR, _MONTH, _DAY)[len(parts) - 1]
        return today.replace(year=year, month=month, day=day_of_month), length
    if _YEAR_LAST.fullmatch(text):
        message = f"{text!r} is ambiguous: the day may come first or the month."
        raise InvalidParams(message, "Write it as YYYY-MM-DD.")
    if _MONTH_NAME.search(text):
        return _written_out(text, today)
    moment = datetime.fromisoformat(text.upper())
    return (moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)), _MOMENT


def _written_out(text: str, today: datetime) -> _Span:
    """Such as `3 Nov 2026` or `November`. What two different defaults leave alike was typed."""
    first = parser.parse(text, default=today.replace(month=1, day=1))
    other = parser.parse(text, default=today.replace(year=2000, month=1, day=2, hour=1))
    if first.year != other.year and first.date() > today.date():
        first -= _YEAR
    if first.hour == other.hour:
        return first, _MOMENT
    return first, _DAY if first.day == other.day else _MONTH
