"""Trends and comparisons in words, alike in the terminal, the report and an agent's tools. They
take what the wire carries."""

from collections.abc import Mapping
from typing import Any

from minerd_protocol._wording.display import plural

Json = Mapping[str, Any]

_ORDER = ("worse", "improved", "no-clear-change", "too-little-data")


def words(name: str) -> str:
    return name.replace("-", " ")


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"


def rate(row: Json, side: str) -> str:
    return "–" if row[side] is None else f"{'≥' * row['lowerBound']}{figure(row[side])}"


def interval(row: Json) -> str:
    if not (limits := row["interval"]):
        return ""
    low, high = (limit and f"{limit:.2f}" for limit in (limits["low"], limits["high"]))
    return f"×{low or 0} to {'∞' if high is None else high}"


def split_facts(of: Json) -> list[str]:
    when, commit = of["at"][:16].replace("T", " ").removesuffix(" 00:00"), (of["commit"] or "")[:8]
    reason = {
        "date": "",
        "revision": f", commit {commit} in {of['path']}",
        "applied": ", when it was applied",
        "instructions": f", the latest change to {of['path']} ({commit})",
    }[of["basis"]]
    before, after = (
        f"{plural(of[side]['cycles'], 'cycle')} in {plural(of[side]['sessions'], 'session')} {side}"
        for side in ("before", "after")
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


def listing(comparison: Json, most: int) -> list[tuple[Any, list[Any]]]:
    """Each split with its findings that are worth a line: every one that changed or was applied,
    and recurring ones up to `most` in all."""
    splits = comparison["splits"]

    def is_applied(row: Json) -> bool:
        return bool(splits[row["split"]]["basis"] == "applied")

    rows = sorted(
        comparison["findings"], key=lambda row: (not is_applied(row), _ORDER.index(row["verdict"]))
    )
    grouped: dict[int, list[Json]] = {}
    for row in rows:
        recurs = row["occurrencesBefore"] + row["occurrencesAfter"] > 1
        if is_applied(row) or row["verdict"] in _ORDER[:2] or (recurs and most > 0):
            grouped.setdefault(row["split"], []).append(row)
            most -= 1
    return [(splits[index], listed) for index, listed in grouped.items()]


def left_out(comparison: Json, unlisted: int) -> list[str]:
    counts = (
        (unlisted, "with too little data or no clear change"),
        (comparison["dismissed"], "dismissed"),
        (comparison["unsplit"], "with neither an applied date nor a change in git"),
    )
    parts = [f"{count:,} {what}" for count, what in counts if count]
    return [f"Findings not listed: {'; '.join(parts)}."] if parts else []


def follow_up(finding: Json) -> str:
    """A finding's trend and mark, if it has any."""
    mark = finding.get("mark") and f"{finding['mark']['status']} {finding['mark']['at'][:10]}"
    return ", ".join(filter(None, [words(finding.get("trend") or ""), mark]))


def since_earlier(earlier: Json, trends: Mapping[Any, int]) -> str:
    """`trends` are those of the recurring findings."""
    counts = {"new": 0, "continuing": 0, "not-seen-since": 0, **trends}
    counts["not-seen-since"] += len(lapsed(earlier))
    listed = ", ".join(f"{count:,} {words(trend)}" for trend, count in counts.items())
    return f"Against run {earlier['runId']}, which read up to {earlier['lastDate']}: {listed}."


def standing(page: Json) -> list[str]:
    """What a page of recurring findings owes to earlier runs and to marks."""
    lines = [since_earlier(page["earlier"], page["trends"])] if page["earlier"] else []
    if page["hidden"]:
        lines.append(f"Left out: {plural(page['hidden'], 'dismissed finding')}.")
    return lines


def lapsed(earlier: Json) -> list[Json]:
    """Those that are worth a line."""
    return [
        finding
        for finding in earlier["lapsed"]
        if (
            finding["mark"]["status"] == "applied"
            if finding["mark"]
            else finding["occurrences"] > 1
        )
    ]
