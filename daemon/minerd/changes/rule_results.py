"""Puts a rule book and what was said into the answer of `change.rules`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from functools import cache
from pathlib import Path

from minerd.base.timeframe import day
from minerd.changes.reminder_jobs import Said
from minerd.changes.rule_book import RuleBook, Seat, Sitting, Standing
from minerd.harnesses.table import HARNESSES
from minerd_protocol.rules import FileInForce, Reminder, RuleInForce, SkillInForce


def in_order(seats: Iterable[Seat]) -> list[str]:
    names = {seat.harness for seat in seats}
    return [harness.name for harness in HARNESSES if harness.name in names]


def files(book: RuleBook) -> list[FileInForce]:
    return [
        FileInForce(
            path=str(each.path),
            is_users_own=each.is_users_own,
            harnesses=in_order(each.seats),
            tokens=each.tokens,
        )
        for each in book.files
    ]


def rules_and_skills(
    book: RuleBook, sittings: Sequence[Sitting], said: Mapping[str, list[Said]], zone: tzinfo
) -> list[RuleInForce]:
    """One for each of the book's, in its order."""
    quotes: defaultdict[int, list[Reminder]] = defaultdict(list)
    for sitting in sittings:
        for each in said.get(sitting.pin.source, ()):
            quotes[each.rule].append(_reminder(each, book.standing[each.rule], sitting, zone))

    @cache
    def sessions(since: int, folders: frozenset[Path]) -> int:
        return sum(each.last > since and each.seat.folder in folders for each in sittings)

    return [
        _listed(each, quotes[at], sessions(each.since, each.folders), zone)
        for at, each in enumerate(book.standing)
    ]


def _listed(rule: Standing, quotes: list[Reminder], sessions: int, zone: tzinfo) -> RuleInForce:
    listed = RuleInForce(
        text=rule.text,
        path=str(rule.path),
        line=rule.lines[0],
        end_line=rule.lines[-1],
        tokens=rule.tokens,
        harnesses=in_order(rule.seats),
        since=day(rule.since, zone),
        since_basis=rule.basis,
        finding_id=rule.finding_id,
        change_id=rule.change_id,
        sessions_since=sessions,
        occurrences_since=len(quotes),
        quotes=sorted(quotes, key=lambda quote: quote.timestamp, reverse=True),
    )
    if rule.name:
        return SkillInForce(**dict(listed), name=rule.name, file_tokens=rule.file_tokens)
    return listed


def _reminder(said: Said, rule: Standing, sitting: Sitting, zone: tzinfo) -> Reminder:
    # What a harness would load is unknown in a folder that is not on this disk.
    is_unloaded = sitting.seat not in rule.seats and (rule.seats or sitting.seat.folder.is_dir())
    is_older = sitting.pin.start < rule.since
    return Reminder(
        quote=said.quote,
        timestamp=datetime.fromtimestamp(said.time / 1000, UTC),
        date=day(said.time, zone),
        session_id=said.session_id,
        source=sitting.pin.source,
        line=said.line,
        harness=sitting.seat.harness,
        unseen="not-loaded" if is_unloaded else "older-session" if is_older else None,
    )
