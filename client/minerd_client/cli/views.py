"""Findings as lines for a terminal."""

import os
import shlex
import shutil
import textwrap
from collections.abc import Iterator

from minerd_client.cli.output import Heading
from minerd_client.messages import Json
from minerd_protocol.describe import dates, spread
from minerd_protocol.display import (
    plural,
)

_QUOTE_CHARACTERS = 300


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
        )


def top_findings(run: Json, page: Json) -> Iterator[str]:
    if page["answer"]:
        yield from wrapped(page["answer"], 0)
        yield ""
    if not page["findings"]:
        yield "Nothing was found more than once. The summary lists any one-offs."
        yield ""
    for number, finding in enumerate(page["findings"], 1):
        yield Heading(f"{number:>2}. {finding['title']}")
        yield f"    {spread(finding)}"
        for item in finding["evidence"]:
            quote = item["quote"]
            shown = quote if len(quote) <= _QUOTE_CHARACTERS else f"{quote[:_QUOTE_CHARACTERS]}…"
            yield from wrapped(f'"{shown}"', 4)
        if finding["proposal"]:
            status = f" ({finding['status']})" if finding["status"] else ""
            yield from wrapped(f"Proposal{status}: {finding['proposal']}", 4)
        yield ""
    more = page["total"] - len(page["findings"])
    rest = f"{plural(more, 'more recurring finding')}, and all" if more else "All"
    yield f"{rest} the evidence: {os.path.join(run['path'], 'summary.md')}"


def whole_finding(finding: Json) -> Iterator[str]:
    yield Heading(finding["title"])
    yield f"{spread(finding)}, {dates(finding)}"
    for text in (finding["prose"], finding["proposal"] and f"Proposal: {finding['proposal']}"):
        if text:
            yield ""
            yield from wrapped(text, 0)
    for item in finding["evidence"]:
        yield ""
        context = ", context" if item["context"] else ""
        yield Heading(f"{item['speaker']}, {item['timestamp'][:16].replace('T', ' ')}Z{context}")
        yield from wrapped(f'"{item["quote"]}"', 2)
        if item["before"] and not item["context"] and item["quote"] not in item["before"]:
            yield from wrapped(f"After: {item['before']}", 2)
        yield f"  {item['source']}:{item['line']}"
