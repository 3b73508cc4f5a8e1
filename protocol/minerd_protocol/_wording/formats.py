"""How sizes, counts and untrusted text are shown, alike in reports and in the terminal."""

import re
from collections.abc import Iterable, Mapping

from minerd_protocol import _dicts as dicts
from minerd_protocol._known import HARNESS_TITLES
from minerd_protocol._remedies import by_host, option, remedy

# These are the control characters but newline and tab, and those that reorder or hide text.
_UNPRINTABLE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


class Heading(str):
    """A line to be shown in bold. Styles are added last, so no text can carry one of its own."""


def harness_name(harness: str) -> str:
    return HARNESS_TITLES.get(harness, harness)


def describe_harnesses(sessions: Mapping[str, int]) -> str:
    if len(sessions) == 1:
        return harness_name(*sessions)
    return ", ".join(f"{harness_name(name)} {count:,}" for name, count in sessions.items())


def printable(text: str) -> str:
    """Replace each character that a terminal would obey with its escape, such as `\\x1b`."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def from_home(path: str, home: str) -> str:
    """With `~` for the home folder."""
    below = path.removeprefix(f"{home.rstrip('/')}/")
    return f"~/{below}" if home and below != path else path


def format_size(byte_count: int) -> str:
    if byte_count < 1000:
        return f"{byte_count} B"
    for unit, scale in (("KB", 1e3), ("MB", 1e6)):
        if byte_count < 999.95 * scale:
            return f"{byte_count / scale:.1f} {unit}"
    return f"{byte_count / 1e9:.1f} GB"


NOT_WATCHED = "It is not watched, so answers are slower and the archive is up to ten minutes late."


def not_read(files: Mapping[str, int]) -> str:
    counted = ", ".join(f"{plural(count, 'file')} of {title}" for title, count in files.items())
    return counted and f"{counted}, which minerd does not read"


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def describe_timeframe(timeframe: dicts.Timeframe) -> str:
    """Says what was asked for and, where that is not plain from it, what it came to."""
    parts = []
    for word, typed, moment in (
        ("since", timeframe["since"], timeframe["start"]),
        ("until", timeframe["until"], timeframe["end"]),
    ):
        if typed and moment:
            exact = moment[:16].replace("T", " ")
            meaning = "" if re.match(r"\d{4}(\D|$)", typed) else f" ({exact})"
            parts.append(f"{word} {typed}{meaning}")
    return " ".join(parts) or "all time"


def describe_matching(matching: dicts.Matching) -> str:
    left_out = matching["leftOut"]
    text = f"{plural(matching['cycles'], 'matching turn')}, each with the one before and after"
    if left_out["sessions"]:
        sessions = plural(left_out["sessions"], "session")
        text += f"; left out: {sessions} ({format_size(left_out['bytes'])}) with no match"
    return text


def no_history(sources: Iterable[dicts.Source]) -> tuple[str, str]:
    """Returns a message that says where minerd looked, and a hint."""
    places = "".join(
        f"\n  {source['path']} ({source['origin']}{'' if source['exists'] else '; does not exist'})"
        for source in sources
    )
    hint = "Add a folder of sessions with `miner sources add DIR`, or try `miner demo`."
    return f"No history was found. minerd looked in:{places}", hint


def no_match(coverage: dicts.Coverage) -> tuple[str, str]:
    """Returns why a coverage has no sessions, and a hint."""
    if not coverage["catalogued"]:
        return no_history(coverage["sources"])
    projects = ", ".join(coverage["projects"]) or "any project"
    if only := coverage["onlyHarnesses"]:
        projects += f" in {' or '.join(map(harness_name, only))}"
    if (matching := coverage.get("matching")) and (searched := matching["leftOut"]["sessions"]):
        return (
            f"Nothing matches {matching['query']!r} in the {plural(searched, 'session')} of "
            f"{projects}, {describe_timeframe(coverage['timeframe'])}.",
            remedy(
                "Use fewer words, or join them with OR. {} shows what comes close.",
                by_host(terminal="`miner search`", tools="miner_search"),
            ),
        )
    excluded = f" ({coverage['excluded']} excluded)" if coverage["excluded"] else ""
    listing = by_host(terminal="`miner projects`", tools="The list from miner_start")
    wider = option("all-projects") if coverage["projects"] else None
    return (
        f"None of the {plural(coverage['catalogued'], 'session')} found is left for {projects}, "
        f"{describe_timeframe(coverage['timeframe'])}{excluded}.",
        remedy("{} shows what there is. Widen the timeframe, or pass {}.", listing, wider)
        if wider
        else remedy("{} shows what there is. Widen the timeframe, or leave out less.", listing),
    )


def describe_usage(usage: dicts.Usage) -> str:
    parts = [plural(usage["calls"], "call")]
    if read := usage["input"] + usage["cacheRead"] + usage["cacheWrite"]:
        parts.append(f"{read:,} tokens in and {usage['output']:,} out")
    if usage["cost"]:
        # A daemon of the first release sends neither this field nor the next.
        parts.append(format_cost(usage["cost"]) + " at list prices" * bool(usage.get("listCost")))
    if unpriced := usage.get("unpriced"):
        parts.append(f"cost unknown for {plural(unpriced, 'call')}")
    return ", ".join(parts)


def describe_cost(dollars: float | None, terms: dicts.Terms | None) -> str:
    """One that is yet to come."""
    if dollars is None:
        return "unknown" + " (it runs on your subscription)" * bool(terms and terms["subscription"])
    if terms is None:
        return f"about {format_cost(dollars)}"
    whose = "your" if terms["subscription"] else "a"
    return f"about {format_cost(dollars)} at list prices ({whose} subscription does not pay them)"


def also_sent(terms: dicts.Terms | None) -> str:
    files = ", ".join(terms["alsoSent"]) if terms else ""
    return files and f"{files}, unredacted: the program adds it to every request"


def format_cost(dollars: float) -> str:
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.3f}"
