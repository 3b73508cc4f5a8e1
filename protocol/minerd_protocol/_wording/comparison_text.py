"""Trends, marks and comparisons in words."""

from collections.abc import Mapping
from typing import Any, Literal

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import plural

_ORDER = ("worse", "improved", "no-clear-change", "too-little-data")


def words(name: str) -> str:
    return name.replace("-", " ")


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"


def rate(row: dicts.ComparedFinding, side: Literal["before", "after"]) -> str:
    value = row[side]
    return "–" if value is None else f"{'≥' * row['lowerBound']}{figure(value)}"


def interval(row: dicts.ComparedFinding) -> str:
    if not (limits := row["interval"]):
        return ""
    low, high = (limit and f"{limit:.2f}" for limit in (limits["low"], limits["high"]))
    return f"×{low or 0} to {'∞' if high is None else high}"


def split_facts(of: dicts.SplitFacts) -> list[str]:
    when, commit = of["at"][:16].replace("T", " ").removesuffix(" 00:00"), (of["commit"] or "")[:8]
    reason = {
        "date": "",
        "revision": f", commit {commit} in {of['path']}",
        "applied": ", when it was applied",
        "instructions": f", the latest change to {of['path']} ({commit})",
    }[of["basis"]]
    before, after = (
        f"{plural(side['cycles'], 'cycle')} in {plural(side['sessions'], 'session')} {word}"
        for word, side in (("before", of["before"]), ("after", of["after"]))
    )
    across = f"; {plural(of['straddling'], 'session')} on both sides" if of["straddling"] else ""
    lines = [f"Split at {when}{reason}", f"{before}, {after}{across}."]
    shifts: dict[str, list[str]] = {}
    for s in of["shifts"]:
        moved = f"{s['name']}, {s['before']:.0f}% → {s['after']:.0f}%"
        shifts.setdefault(s["aspect"], []).append(moved)
    for aspect, moves in shifts.items():
        lines.append(f"The {aspect} mix also changed, in share of the cycles: {'; '.join(moves)}.")
    if not shifts and of["before"]["cycles"] and of["after"]["cycles"]:
        lines.append("The mix of models, projects and harnesses stayed much the same.")
    return lines


def listing(
    comparison: dicts.Comparison, most: int
) -> list[tuple[dicts.SplitFacts, list[dicts.ComparedFinding]]]:
    """Pairs each split with its findings that are worth a line: every one that changed or was
    applied, and recurring ones up to `most` in all."""
    splits = comparison["splits"]

    def is_applied(row: dicts.ComparedFinding) -> bool:
        return splits[row["split"]]["basis"] == "applied"

    rows = sorted(
        comparison["findings"], key=lambda row: (not is_applied(row), _ORDER.index(row["verdict"]))
    )
    grouped: dict[int, list[dicts.ComparedFinding]] = {}
    for row in rows:
        recurs = row["occurrencesBefore"] + row["occurrencesAfter"] > 1
        if is_applied(row) or row["verdict"] in _ORDER[:2] or (recurs and most > 0):
            grouped.setdefault(row["split"], []).append(row)
            most -= 1
    return [(splits[index], listed) for index, listed in grouped.items()]


def left_out(comparison: dicts.Comparison, unlisted: int) -> list[str]:
    counts = (
        (unlisted, "with too little data or no clear change"),
        (comparison["dismissed"], "dismissed"),
        (comparison["unsplit"], "with neither an applied date nor a change in git"),
    )
    parts = [f"{count:,} {what}" for count, what in counts if count]
    return [f"Findings not listed: {'; '.join(parts)}."] if parts else []


def trend_and_mark(finding: dicts.FindingFacts) -> str:
    return ", ".join(filter(None, [words(finding["trend"] or ""), mark(finding["mark"])]))


def mark(of: dicts.Mark | None) -> str:
    return f"{of['status']} {of['at'][:10]}" if of else ""


def since_earlier(earlier: dicts.EarlierRun, trends: Mapping[Any, int]) -> str:
    """`trends` are those of the recurring findings."""
    counts = {"new": 0, "continuing": 0, "not-seen-since": 0, **trends}
    if earlier.get("nothingNew"):
        found, missed = counts["new"], len(lapsed(earlier))
        same = f"Nothing is new: no history was added since run {earlier['runId']}."
        differs = (
            f" This analysis of it has {plural(found, 'other finding')}, and lacks {missed:,}."
        )
        return same + differs * bool(found or missed)
    counts["not-seen-since"] += len(lapsed(earlier))
    listed = ", ".join(f"{count:,} {words(trend)}" for trend, count in counts.items())
    return f"Against run {earlier['runId']}, which read up to {earlier['lastDate']}: {listed}."


def page_notes(page: dicts.FindingPage) -> list[str]:
    """Says how a page of findings compares with the earlier run, and how many were dismissed."""
    lines = [since_earlier(page["earlier"], page["trends"])] if page["earlier"] else []
    if page["hidden"]:
        lines.append(f"Left out: {plural(page['hidden'], 'dismissed finding')}.")
    return lines


def lapsed(earlier: dicts.EarlierRun) -> list[dicts.LapsedFinding]:
    """Returns the earlier run's findings that are not seen since, and are worth a line."""
    return [
        finding
        for finding in earlier["lapsed"]
        if (
            finding["mark"]["status"] == "applied"
            if finding["mark"]
            else finding["occurrences"] > 1
        )
    ]
