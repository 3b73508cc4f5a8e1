"""Trends, marks and comparisons in words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import plural

_ORDER = ("worse", "improved", "no-clear-change", "too-little-data")
LEGEND = "“3 in 40” is 3 times in 40 turns. A turn is a prompt and the work that follows it."
_MOST_UNDECIDED = 10
_MOST_NAMES = 3
_UNTESTED = {
    "no-work-after": "nothing to compare",
    "no-work-before": "nothing to compare",
    "other-projects": "in other projects since",
    "few-sessions": "too few sessions to test",
    "rare": "too rare to test",
    "may-be-renamed": "may have a new title",
}
# Each has a label, and what a reader must know of it.
_LAPSES = {
    "not-seen-since": ("Not found again", "the sessions that showed it are gone"),
    "no-new-sessions": ("Cannot tell", "its sessions are gone, and its project has no new one"),
    "unreported": (
        "No longer reported",
        "the analysis passed it over, although the history still shows it",
    ),
    "other-analysis": (
        "Cannot tell",
        "other rules or another analyst found it, and it may still occur",
    ),
}


def words(name: str) -> str:
    return name.replace("-", " ")


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"


def rate(row: dicts.ComparedFinding, side: Literal["before", "after"]) -> str:
    value = row[side]
    return "–" if value is None else f"{'≥' * row['lowerBound']}{figure(value)}"


def counts(row: dicts.ComparedFinding, side: Literal["before", "after"]) -> str:
    """Such as "7 in 212": the occurrences, in so many cycles of the finding's projects."""
    times = row["occurrencesBefore" if side == "before" else "occurrencesAfter"]
    # An older daemon sends no work, nor any of the later fields that are read with `get` here.
    work = row.get("workBefore") if side == "before" else row.get("workAfter")
    if not work:
        return f"{times:,}"
    return f"{times:,} in {work['cycles']:,}" if work["cycles"] else "no work"


def outcome(row: dicts.ComparedFinding) -> str:
    """The verdict, or why there is none."""
    return _UNTESTED.get(row.get("untested") or "", words(row["verdict"]))


def remarks(row: dicts.ComparedFinding, comparison: dicts.Comparison) -> list[str]:
    """Sentences that say what a row's counts are of."""
    names, said = comparison.get("projectNames", {}), []
    if len(names) > 1 and row["projects"]:
        said.append(f"Counted in {some([names[path] for path in row['projects']])}.")
    if elsewhere := row.get("elsewhere"):
        times = plural(elsewhere, "time")
        said.append(f"Left out: {times} in projects that were worked on only before or after.")
    if inherited := row.get("fromEarlierRun"):
        said.append(f"From sessions that are gone: {plural(inherited, 'time')}.")
    return said


def told(row: dicts.ComparedFinding, comparison: dicts.Comparison) -> list[str]:
    """All that there is to say of a row, in lines."""
    lines = [f"{counts(row, 'before')} before, {counts(row, 'after')} after: {outcome(row)}"]
    if row["interval"]:
        rates = f"{rate(row, 'before')} → {rate(row, 'after')} per 100 turns"
        lines.append(f"{rates}; after ÷ before may be {interval(row)}")
    return [*lines, *filter(None, [" ".join(remarks(row, comparison))])]


def some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + f" and {more:,} more" * (more > 0)


def interval(row: dicts.ComparedFinding) -> str:
    if not (limits := row["interval"]):
        return ""
    low, high = (limit and f"{limit:.2f}" for limit in (limits["low"], limits["high"]))
    return f"×{low or 0} to {'∞' if high is None else high}"


def split_facts(of: dicts.SplitFacts, names: Mapping[str, str] | None = None) -> list[str]:
    """`names` are those of the projects."""
    when, commit = of["at"][:16].replace("T", " ").removesuffix(" 00:00"), (of["commit"] or "")[:8]
    reason = {
        "date": "",
        "revision": f", commit {commit} in {of['path']}",
        "applied": ", when it was applied",
        "instructions": f", the latest change to {of['path']} ({commit})",
    }[of["basis"]]
    before, after = (
        f"{plural(side['cycles'], 'turn')} in {plural(side['sessions'], 'session')} {word}"
        for word, side in (("before", of["before"]), ("after", of["after"]))
    )
    across = f"; {plural(of['straddling'], 'session')} on both sides" if of["straddling"] else ""
    lines = [f"Split at {when}{reason}", f"In all: {before}, {after}{across}."]
    shifts: dict[str, list[str]] = {}
    for s in of["shifts"]:
        moved = f"{(names or {}).get(s['name'], s['name'])}, {s['before']:.0f}% → {s['after']:.0f}%"
        shifts.setdefault(s["aspect"], []).append(moved)
    for aspect, moves in shifts.items():
        lines.append(f"The {aspect} mix also changed, in share of the turns: {'; '.join(moves)}.")
    if not shifts and of["before"]["cycles"] and of["after"]["cycles"]:
        lines.append("The mix of models, projects and harnesses stayed much the same.")
    return lines


def leads(row: dicts.ComparedFinding) -> bool:
    """The user waits to hear of it, or there is something to hear."""
    return row.get("applied", False) or row["verdict"] in _ORDER[:2]


def listing(
    comparison: dicts.Comparison, most: int
) -> list[tuple[dicts.SplitFacts, list[dicts.ComparedFinding]]]:
    """Pairs each split with its findings that are worth a line: every one that was applied or
    changed, and recurring ones up to `most` in all. Those that were tested come first."""

    def place(row: dicts.ComparedFinding) -> tuple[object, ...]:
        is_background = row.get("background", False) and not leads(row)
        verdict = _ORDER.index(row["verdict"])
        return not row.get("applied"), is_background, verdict, bool(row.get("untested"))

    grouped: dict[int, list[dicts.ComparedFinding]] = {}
    undecided = 0
    for row in sorted(comparison["findings"], key=place):
        if not leads(row):
            if most <= 0 or row["occurrencesBefore"] + row["occurrencesAfter"] < 2:
                continue
            if row["verdict"] == "too-little-data":
                undecided += 1
                if undecided > _MOST_UNDECIDED:
                    continue
        grouped.setdefault(row["split"], []).append(row)
        most -= 1
    return [(comparison["splits"][index], listed) for index, listed in grouped.items()]


def headline(comparison: dicts.Comparison) -> str:
    if not comparison["tested"]:
        return "No finding has enough data for a test, so these are plain counts."
    verdicts: Counter[str] = Counter(row["verdict"] for row in comparison["findings"])
    verdicts["too-little-data"] -= len(comparison["findings"]) - comparison["tested"]
    phrases = ("worse", "improved", "with no clear change", "with too little data to tell")
    parts = (
        f"{verdicts[v]:,} {said}" for v, said in zip(_ORDER, phrases, strict=True) if verdicts[v]
    )
    return f"{plural(comparison['tested'], 'finding')} tested: {', '.join(parts)}."


def left_out(comparison: dicts.Comparison, unlisted: int) -> list[str]:
    counts = (
        (unlisted, "with too little data or no clear change"),
        (comparison["dismissed"], "dismissed"),
        (
            comparison["unsplit"],
            "with neither an applied date nor a recent change in git",
        ),
    )
    parts = [f"{count:,} {what}" for count, what in counts if count]
    return [f"Findings not listed: {'; '.join(parts)}."] if parts else []


def trend_and_mark(finding: dicts.FindingFacts) -> str:
    return ", ".join(filter(None, [trend(finding), mark(finding["mark"])]))


def trend(finding: dicts.FindingFacts) -> str:
    return words(finding["trend"] or "no new sessions" * bool(finding["earlierIds"]))


def mark(of: dicts.Mark | None) -> str:
    return f"{of['status']} {of['at'][:10]}" if of else ""


def since_earlier(earlier: dicts.EarlierRun, trends: Mapping[Any, int]) -> str:
    """`trends` are those of the recurring findings, None among them."""
    return " ".join(_since_earlier(earlier, Counter(trends)))


def _since_earlier(earlier: dicts.EarlierRun, trends: Counter[str | None]) -> Iterator[str]:
    reasons = Counter(each.get("reason") or "not-seen-since" for each in lapsed(earlier))
    unfollowed = reasons["unreported"] + reasons["other-analysis"]
    if earlier.get("nothingNew"):
        yield f"Nothing is new: there are no new sessions since run {earlier['runId']}."
        if trends["new"] or unfollowed:
            found = plural(trends["new"], "other finding")
            yield f"This analysis of the history has {found}, and lacks {unfollowed:,}."
    else:
        always = {
            "new": trends["new"],
            "continuing": trends["continuing"],
            "not seen since": trends["not-seen-since"] + reasons["not-seen-since"],
        }
        others = {
            "in projects with no new sessions": trends[None] + reasons["no-new-sessions"],
            "no longer reported but not known to be cured": unfollowed,
        }
        counted = always | {what: count for what, count in others.items() if count}
        listed = ", ".join(f"{count:,} {what}" for what, count in counted.items())
        yield f"Against run {earlier['runId']}, which read up to {earlier['lastDate']}: {listed}."
    if earlier.get("otherAnalysis"):
        yield "That run had other rules or another analyst, so findings may come and go for that."
    yield from where_else(earlier)
    if lost := earlier.get("gone"):
        yield f"{gone(lost)} The findings' counts and quotes are of the rest."
        if lost["firstDate"] and not earlier["otherAnalysis"]:
            yield "A comparison takes what is gone from the earlier run."


def where_else(earlier: dicts.EarlierRun) -> Iterator[str]:
    if missing := earlier.get("missingFolders"):
        yield (
            f"Not on this disk: {some(missing)}. If a project was moved or renamed, "
            "`miner projects join NEW OLD` lets the next repeat read its new sessions."
        )


def gone(of: dicts.GoneSessions) -> str:
    first, last, count = of["firstDate"], of["lastDate"], len(of["sources"])
    when = "" if not first else f" ({first})" if first == last else f" ({first} to {last})"
    verb = "is" if count == 1 else "are"
    return (
        f"{plural(count, 'session')}{when} that an earlier run read {verb} gone from the history."
    )


def page_notes(page: dicts.FindingPage) -> list[str]:
    """Says how a page of findings compares with the earlier run, and how many were dismissed."""
    trends: dict[Any, int] = {None: page["total"] - sum(page["trends"].values()), **page["trends"]}
    lines = [since_earlier(page["earlier"], trends)] if page["earlier"] else []
    if page["hidden"]:
        lines.append(f"Left out: {plural(page['hidden'], 'dismissed finding')}.")
    return lines


def lapsed(earlier: dicts.EarlierRun) -> list[dicts.LapsedFinding]:
    """The earlier run's findings that none follows and that are worth a line, the applied first."""
    marked = [f for f in earlier["lapsed"] if f["mark"] and f["mark"]["status"] == "applied"]
    return marked + [f for f in earlier["lapsed"] if not f["mark"] and f["occurrences"] > 1]


def why_lapsed(finding: dicts.LapsedFinding) -> str:
    """Empty for a run that recorded no reason."""
    return _LAPSES[reason][1] if (reason := finding.get("reason")) else ""


def lapsed_lines(earlier: dicts.EarlierRun | None, most: int = 5) -> Iterator[str]:
    """Of those that cannot be followed, only the applied are named."""
    named = [
        each
        for each in (lapsed(earlier) if earlier else ())
        if each["mark"] or each.get("reason") in (None, "not-seen-since")
    ]
    for each in named[:most]:
        label, _ = _LAPSES[each.get("reason") or "not-seen-since"]
        facts = filter(None, [mark(each["mark"]), f"last on {each['lastDate']}", why_lapsed(each)])
        yield f"{label}: {each['title']} ({'; '.join(facts)})"
    if len(named) > most:
        yield f"The summary has {len(named) - most:,} more of the earlier run's."
