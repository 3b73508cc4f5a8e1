from datetime import datetime

import pytest

from minerd.base.timeframe import day, resolve, zone
from minerd_protocol.errors import InvalidParams

BERLIN = "Europe/Berlin"


def bounds(since=None, until=None, where=BERLIN, now="2026-11-18T15:30+01:00"):
    frame = resolve(since, until, where, datetime.fromisoformat(now))
    return tuple(at and at.isoformat(timespec="minutes") for at in (frame.start, frame.end))


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        ("7d", "2026-11-11T15:30+01:00"),
        ("2 weeks", "2026-11-04T15:30+01:00"),
        (" Last  3 Days ", "2026-11-15T15:30+01:00"),
        ("an hour ago", "2026-11-18T14:30+01:00"),
        ("1mo", "2026-10-18T15:30+02:00"),
        ("this week", "2026-11-16T00:00+01:00"),
        ("2026-11-03T14:00", "2026-11-03T14:00+01:00"),
        ("2026-11-03 14:00Z", "2026-11-03T15:00+01:00"),
        ("2026-11-03T14:00-05:00", "2026-11-03T20:00+01:00"),
        ("Nov 18 09:00", "2026-11-18T09:00+01:00"),
        ("all time", None),
    ],
)
def test_a_time_is_read_as_people_type_it(typed, start):
    assert bounds(typed) == (start, None)


@pytest.mark.parametrize(
    ("typed", "first", "after"),
    [
        ("yesterday", "2026-11-17", "2026-11-18"),
        ("2026-11-03", "2026-11-03", "2026-11-04"),
        ("20261103", "2026-11-03", "2026-11-04"),
        ("3 Nov 2026", "2026-11-03", "2026-11-04"),
        ("2026-11", "2026-11-01", "2026-12-01"),
        ("December", "2025-12-01", "2026-01-01"),
        ("2025", "2025-01-01", "2026-01-01"),
    ],
)
def test_until_includes_the_whole_day_month_or_year(typed, first, after):
    assert bounds(typed, typed) == (f"{first}T00:00+01:00", f"{after}T00:00+01:00")


@pytest.mark.parametrize(
    ("where", "date", "expected"),
    [
        (BERLIN, "2026-03-29", ("2026-03-29T00:00+01:00", "2026-03-30T00:00+02:00")),
        (BERLIN, "2026-10-25", ("2026-10-25T00:00+02:00", "2026-10-26T00:00+01:00")),
        ("America/Santiago", "2024-09-08", ("2024-09-08T01:00-03:00", "2024-09-09T00:00-03:00")),
        ("America/Santiago", "2024-09-07", ("2024-09-07T00:00-04:00", "2024-09-08T01:00-03:00")),
    ],
)
def test_a_day_on_which_the_clocks_change_has_its_true_length(where, date, expected):
    assert bounds(date, date, where) == expected


def test_hours_elapse_but_days_go_by_the_calendar():
    now = "2026-10-25T12:00+01:00"

    assert bounds("24h", now=now)[0] == "2026-10-24T13:00+02:00"
    assert bounds("1d", now=now)[0] == "2026-10-24T12:00+02:00"


def test_until_now_reaches_into_the_hour_that_comes_twice():
    assert bounds(until="now", now="2026-10-25T02:30+01:00")[1] == "2026-10-25T02:30+01:00"


@pytest.mark.parametrize(
    ("name", "offset"),
    [
        (":Asia/Kolkata", "+05:30"),
        ("UTC+3", "-03:00"),
        ("EST5EDT", "-05:00"),
        ("No/Where", "+00:00"),
    ],
)
def test_a_zone_means_what_it_means_to_libc(name, offset):
    assert bounds("2026-01-01", where=name)[0] == f"2026-01-01T00:00{offset}"


def test_a_zone_file_that_is_none_means_utc():
    assert bounds("2026-01-01", where=__file__)[0] == "2026-01-01T00:00+00:00"


def test_a_date_is_the_callers():
    assert day(0, zone("America/New_York")) == "1969-12-31"


@pytest.mark.parametrize("typed", ["03/04/2026", "3.4.26", "3m"])
def test_an_ambiguous_time_is_refused(typed):
    with pytest.raises(InvalidParams, match="ambiguous"):
        bounds(typed)


@pytest.mark.parametrize("typed", ["soon", "7", "2026-02-30", "2026-13", "999999 years", "maybe"])
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(InvalidParams, match="not a time"):
        bounds(typed)


def test_a_timeframe_that_ends_before_it_starts_is_refused():
    with pytest.raises(InvalidParams, match="empty"):
        bounds("today", "yesterday")
