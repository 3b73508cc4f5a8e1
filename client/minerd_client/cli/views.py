"""Findings as lines for a terminal."""

import os
import shlex
import shutil
import textwrap
from collections.abc import Iterator
from datetime import datetime

from minerd_client._messages import Json
from minerd_client.cli.output import Heading
from minerd_protocol._wording import comparing
from minerd_protocol._wording.describe import dates, spread
from minerd_protocol._wording.display import plural

_QUOTE_CHARACTERS = 300
_LAPSED = 5
_TURN_INDENT = 13


def resume_command(run: Json) -> str:
    words = ["miner", "resume", run["runId"]]
    if run["analyst"] != "signals":
        words += ["--analyst", run["analyst"]]
    for name, flag in (("model", "--model"), ("command", "--command"), ("maxCost", "--max-cost")):
        if (value := run["options"][name]) is not None:
            words += [flag, str(value)]
    if run["lease"]["agent"]:
        words += ["--agent", run["lease"]["agent"]["id"]]
    return shlex.join(words + ["--delegates"] * run["options"]["delegates"])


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


def _standing(finding: Json) -> str:
    return "; ".join(filter(None, [spread(finding), comparing.follow_up(finding)]))


def top_findings(run: Json, page: Json) -> Iterator[str]:
    if lines := comparing.standing(page):
        yield from wrapped("\n".join(lines), 0)
        yield ""
    if page["answer"]:
        yield from wrapped(page["answer"], 0)
        yield ""
    if not page["findings"]:
        yield "Nothing was found more than once. The summary lists any one-offs."
        yield ""
    for number, finding in enumerate(page["findings"], 1):
        yield Heading(f"{number:>2}. {finding['title']}")
        yield f"    {_standing(finding)}"
        for item in finding["evidence"]:
            yield from wrapped(f'"{clipped(item["quote"], _QUOTE_CHARACTERS)}"', 4)
        if finding["proposal"]:
            status = f" ({finding['status']})" if finding["status"] else ""
            yield from wrapped(f"Proposal{status}: {finding['proposal']}", 4)
        yield ""
    for finding in comparing.lapsed(page["earlier"])[:_LAPSED] if page["earlier"] else ():
        yield from wrapped(f"Not seen since {finding['lastDate']}: {finding['title']}", 0)
    more = page["total"] - len(page["findings"])
    rest = f"{plural(more, 'more recurring finding')}, and all" if more else "All"
    yield f"{rest} the evidence: {os.path.join(run['path'], 'summary.md')}"
    yield f"To click through it: {shlex.join(['miner', 'report', run['path']])}"


def whole_finding(finding: Json) -> Iterator[str]:
    yield Heading(finding["title"])
    yield f"{_standing(finding)}, {dates(finding)}"
    if finding["mergedInto"]:
        yield f"Merged into {finding['mergedInto']}."
    if finding["dropped"]:
        yield from wrapped(f"Dropped in synthesis: {finding['dropped']}", 0)
    for text in (finding["prose"], finding["proposal"] and f"Proposal: {finding['proposal']}"):
        if text:
            yield ""
            yield from wrapped(text, 0)
    for exchange in finding["exchanges"]:
        item = exchange["evidence"]
        when = datetime.fromisoformat(item["timestamp"]).astimezone().strftime("%Y-%m-%d %H:%M")
        yield ""
        yield Heading(f"{when}, {item['project']}{' (context)' * item['context']}")
        yield f"{item['source']}:{item['line']}"
        for turn in exchange["turns"]:
            yield from _turn(turn)


def _turn(turn: Json) -> Iterator[str]:
    """History's text is always indented, so none of it can pass for a speaker."""
    if turn["skipped"]:
        yield f"  {'…':<10} {plural(turn['skipped'], 'entry', 'entries')}"
    text = "".join(f"»{s['text']}«" if s["quoted"] else s["text"] for s in turn["spans"])
    label = f"{'>' if turn['cited'] else ' '} {turn['speaker']}{' ✗' * turn['failed']}"
    first, *rest = "\n".join(wrapped(text.strip(), _TURN_INDENT)).split("\n")
    for line in [f"{label:<{_TURN_INDENT}}{first.lstrip()}", *rest]:
        yield Heading(line) if turn["cited"] else line
