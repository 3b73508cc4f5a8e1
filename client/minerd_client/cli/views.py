"""Coverage, runs and findings as lines for a person."""

import os
import shlex
import shutil
import textwrap
from collections.abc import Iterator

from minerd_client.cli.output import Heading, facts
from minerd_client.messages import Json
from minerd_protocol.display import (
    describe_timeframe,
    describe_usage,
    format_cost,
    format_size,
    plural,
)

_QUOTE_CHARACTERS = 300


def dates(totals: Json) -> str:
    first, last = totals["firstDate"], totals["lastDate"]
    return "none" if not first else first if first == last else f"{first} to {last}"


def coverage(of: Json) -> list[str]:
    unsupported, damaged = of["unsupported"], of["damaged"]
    return facts(
        [
            ("Projects", ", ".join(of["projects"]) or "all"),
            ("Timeframe", describe_timeframe(of["timeframe"])),
            ("Dates", dates(of)),
            ("Sessions", f"{of['sessions']:,} ({format_size(of['bytes'])})"),
            ("Excluded", of["excluded"] and plural(of["excluded"], "session")),
            (
                "Unsupported",
                f"{plural(unsupported['sessions'], 'session')} "
                f"({format_size(unsupported['bytes'])}), {dates(unsupported)}"
                if unsupported["sessions"]
                else "none",
            ),
            (
                "Damaged",
                f"{plural(damaged['files'], 'file')}, {plural(damaged['records'], 'record')} "
                "(`miner sources` names them)"
                if damaged["files"]
                else "none",
            ),
            ("Workers", f"at most {of['workers']}"),
            ("Concurrency", f"{plural(of['concurrency'], 'analysis task')} at once"),
        ]
    )


def tasks(run: Json) -> str:
    return f"{run['tasks']['done']}/{run['tasks']['total']}"


def run_facts(run: Json) -> list[str]:
    covered, cut, failure = run["coverage"], run["cut"], run["failure"]
    lease, runtime = run["lease"], run["previousRuntime"]
    asserted = (f"{each['name']} (epoch {each['epoch']})" for each in run["assertions"])
    return facts(
        [
            ("Run", f"{run['runId']} ({run['state']})"),
            ("Goal", run["goal"]),
            ("Analyst", analyst(run)),
            ("Owner", lease["agent"] and lease["agent"]["id"]),
            ("Covers", covered and f"{plural(covered['sessions'], 'session')}, {dates(covered)}"),
            ("Cut of", run["cutFrom"] and f"run {run['cutFrom']['runId']}"),
            ("Tasks", cut and f"{tasks(run)} done, about {cut['tokens']:,} tokens in all"),
            ("Used", run["usage"] and describe_usage(run["usage"])),
            ("Open", open_attempts(run)),
            ("Redacted", cut and cut["secrets"] and plural(cut["secrets"], "secret")),
            ("Stopped by", failure and failure["message"]),
            (
                "Last runtime",
                runtime
                and (run["state"] == "interrupted" or runtime["verdict"] != "stopped")
                and f"{runtime['verdict']}: {'; '.join(runtime['reasons'])}",
            ),
            ("Asserted", ", ".join(asserted)),
            ("Folder", run["path"]),
        ]
    )


def analyst(run: Json) -> str:
    which = run["options"]["model"] or run["options"]["command"]
    return f"{run['analyst']} ({which})" if which else str(run["analyst"])


def estimate(run: Json) -> list[str]:
    of, limit = run["estimate"], run["options"]["maxCost"]
    reused = f" ({of['reused']:,} more are reused at no cost)" if of["reused"] else ""
    cost = "unknown" if of["cost"] is None else f"about {format_cost(of['cost'])}"
    return facts(
        [
            ("Analyst", analyst(run)),
            ("Tasks", f"{of['tasks']:,}{reused}, then the synthesis"),
            ("Tokens", f"about {of['inputTokens']:,} in and {of['outputTokens']:,} out"),
            ("Cost", cost if limit is None else f"{cost}, stopping at {format_cost(limit)}"),
        ]
    )


def open_attempts(run: Json) -> str:
    return ", ".join(
        f"{each['taskId']} attempt {each['attempt']}"
        + (f" ({each['delegate']})" if each["delegate"] else "")
        for each in run["openAttempts"]
    )


def resume_command(run: Json) -> str:
    words = ["miner", "resume", run["runId"]]
    if run["analyst"] != "signals":
        words += ["--analyst", run["analyst"]]
    for name in ("model", "command"):
        if value := run["options"][name]:
            words += [f"--{name}", value]
    return shlex.join(words + ["--delegates"] * run["options"]["delegates"])


def one_context_warning(run: Json) -> str:
    return (
        f"without delegates, one context must read all {plural(run['cut']['tasks'], 'task')}, "
        f"about {run['cut']['tokens']:,} tokens, and will probably run out."
    )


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


def _spread(finding: Json) -> str:
    times, sessions = plural(finding["occurrences"], "time"), plural(finding["sessions"], "session")
    return f"{finding['kind']}, {times} in {sessions} ({finding['id']})"


def top_findings(run: Json, page: Json) -> Iterator[str]:
    if page["answer"]:
        yield from wrapped(page["answer"], 0)
        yield ""
    if not page["findings"]:
        yield "Nothing was found more than once. The summary lists any one-offs."
        yield ""
    for number, finding in enumerate(page["findings"], 1):
        yield Heading(f"{number:>2}. {finding['title']}")
        yield f"    {_spread(finding)}"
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
    yield f"{_spread(finding)}, {dates(finding)}"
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
