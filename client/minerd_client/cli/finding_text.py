"""Findings as lines for a terminal."""

import os
import shlex
import shutil
import textwrap
from collections.abc import Iterator
from datetime import datetime

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording import comparison_text, run_text
from minerd_protocol._wording.formats import Heading, from_home, plural
from minerd_protocol._wording.run_text import dates, finding_counts, proposal_lines

_QUOTE_CHARACTERS = 300
_TURN_INDENT = 13


def folder(run: dicts.RunInfo) -> str:
    assert run["path"] is not None, "Only a run in intake has no folder."
    return run["path"]


def wrapped(text: str, indent: int) -> Iterator[str]:
    width, margin = min(shutil.get_terminal_size().columns, 110), " " * indent
    for paragraph in text.split("\n"):
        yield textwrap.fill(
            paragraph,
            width,
            initial_indent=margin,
            subsequent_indent=margin,
            break_on_hyphens=False,
            tabsize=2,
        )


def clipped(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters]}…"


def _byline(finding: dicts.FindingFacts) -> str:
    return "; ".join(
        filter(None, [finding_counts(finding), comparison_text.trend_and_mark(finding)])
    )


def top_findings(run: dicts.RunInfo, page: dicts.FindingPage) -> Iterator[str]:
    if lines := comparison_text.page_notes(page):
        yield from wrapped("\n".join(lines), 0)
        yield ""
    if page["answer"]:
        yield from wrapped(page.get("countedAnswer") or page["answer"], 0)
        yield ""
    if not page["findings"]:
        yield "Nothing was found more than once. The summary lists any one-offs."
        yield ""
    groups = page.get("rules", [])  # An older daemon sends neither these nor a finding's number.
    pasteable = {rule for group in groups for rule in group["rules"]}
    for place, finding in enumerate(page["findings"], 1):
        yield from _listed(finding, finding.get("number") or place, pasteable)
        yield ""
    for line in comparison_text.lapsed_lines(page["earlier"]):
        yield from wrapped(line, 0)
    if background := run_text.background(page.get("background", {})):
        yield from wrapped(background, 0)
    more = page["total"] - len(page["findings"])
    rest = f"{plural(more, 'more finding')}, and all" if more else "All"
    yield f"{rest} the evidence: {os.path.join(folder(run), 'summary.md')}"
    yield f"To click through it: {shlex.join(['miner', 'report', folder(run)])}"
    if groups or any(finding.get("skill") for finding in page["findings"]):
        yield f"To see each proposal as a diff: {shlex.join(['miner', 'apply', folder(run)])}"


def numbered(number: int | None, title: str) -> Iterator[str]:
    first, *rest = "\n".join(wrapped(title, 4)).split("\n")
    label = f"{number:>2}." if number else " - "
    return map(Heading, [f"{label} {first.lstrip()}", *rest])


def _listed(finding: dicts.Finding, number: int, pasteable: set[str]) -> Iterator[str]:
    yield from numbered(number, finding["title"])
    yield f"    {_byline(finding)}"
    for item in finding["evidence"]:
        if f"“{item['quote'].rstrip('.!?')}”".casefold() in finding["title"].casefold():
            continue
        pasted = " (pasted)" if item.get("pasted") else ""
        yield from wrapped(f'"{clipped(item["quote"], _QUOTE_CHARACTERS)}"{pasted}', 4)
    for line in proposal_lines(finding, pasteable):
        yield from wrapped(line, 4)


def rules_to_paste(page: dicts.FindingPage, home: str) -> Iterator[str]:
    """Each is one line with no margin, so that it is pasted as it is meant."""
    for group in page.get("rules", ()):
        files = " and ".join(from_home(file, home) for file in group["files"] or ["AGENTS.md"])
        scope = " for every project," if group["isUsersOwn"] else ""
        yield from ("", Heading(f"Rules{scope} to paste into {files}, if you agree:"))
        yield from (f"- {' '.join(rule.split())}" for rule in group["rules"])
    if more := page.get("moreRules"):
        yield f"The summary has {more:,} more."


def whole_finding(finding: dicts.FindingContext) -> Iterator[str]:
    yield Heading(finding["title"])
    yield f"{_byline(finding)}; {dates(finding)}"
    if finding["mergedInto"]:
        yield f"Merged into {finding['mergedInto']}."
    if whole := finding.get("partOf"):
        yield f"It is one of the corrections of {whole}."
    if finding["dropped"]:
        yield from wrapped(f"Dropped in synthesis: {finding['dropped']}", 0)
    for text in (finding["prose"], "\n".join(proposal_lines(finding))):
        if text:
            yield ""
            yield from wrapped(text, 0)
    for exchange in finding["exchanges"]:
        item = exchange["evidence"]
        when = datetime.fromisoformat(item["timestamp"]).astimezone().strftime("%Y-%m-%d %H:%M")
        yield ""
        mark = "context" if item["context"] else item.get("kind")
        shown = f" ({comparison_text.words(mark)})" if mark and mark != finding["kind"] else ""
        yield Heading(f"{when}, {item['project']}{shown}")
        yield f"{item['source']}:{item['line']}"
        for turn in exchange["turns"]:
            yield from _turn(turn)
    for exchange in finding["exchanges"][-1:]:
        place = f"{exchange['evidence']['source']}:{exchange['evidence']['line']}"
        yield ""
        yield f"To read a quote in its session: {shlex.join(['miner', 'session', place])}"


def _turn(turn: dicts.Turn) -> Iterator[str]:
    """History's text is always indented, so none of it can pass for a speaker."""
    if turn["skipped"]:
        yield f"  {'…':<10} {plural(turn['skipped'], 'entry', 'entries')}"
    text = "".join(f"»{s['text']}«" if s["quoted"] else s["text"] for s in turn["spans"])
    speaker = run_text.speaker(turn["speaker"])
    label = f"{'>' if turn['cited'] else ' '} {speaker}{' ✗' * turn['failed']}"
    first, *rest = "\n".join(wrapped(text.strip(), _TURN_INDENT)).split("\n")
    for line in [f"{label:<{_TURN_INDENT}}{first.lstrip()}", *rest]:
        yield Heading(line) if turn["cited"] else line
