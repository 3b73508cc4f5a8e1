"""Coverage, runs and findings in words."""

from collections.abc import Iterable, Iterator, Mapping

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import (
    also_sent,
    describe_cost,
    describe_timeframe,
    describe_usage,
    format_cost,
    format_size,
    harness_name,
    plural,
)
from minerd_protocol._wording.project_text import excluded_in_doubt, how_to_add, may_belong

_USUAL_CONTEXT = 150_000  # Tokens, less what an agent needs for itself.


def facts(pairs: Iterable[tuple[str, object]]) -> list[str]:
    return [f"{name:<13}{value}" for name, value in pairs if value]


def dates(totals: dicts.Totals | dicts.FindingFacts) -> str:
    first, last = totals["firstDate"], totals["lastDate"]
    return "none" if not first else first if first == last else f"{first} to {last}"


def amount(totals: dicts.Totals) -> str:
    size = format_size(totals["bytes"])
    return f"{plural(totals['sessions'], 'session')} ({size}), {dates(totals)}"


def coverage(of: dicts.Coverage) -> list[str]:
    return facts(coverage_facts(of)) + doubts(of, how_to_add(of))


def coverage_facts(of: dicts.Coverage) -> list[tuple[str, object]]:
    unsupported, damaged = of["unsupported"], of["damaged"]
    return [
        ("Projects", ", ".join(of["projects"]) or "all"),
        ("Timeframe", describe_timeframe(of["timeframe"])),
        ("Dates", dates(of)),
        ("Sessions", f"{of['sessions']:,} ({format_size(of['bytes'])})"),
        *((harness_name(each["harness"]), amount(each)) for each in of["harnesses"]),
        ("Excluded", of["excluded"] and plural(of["excluded"], "session")),
        (
            "Warning",
            of["unmatched"] and f"no session fits the exclusion of {', '.join(of['unmatched'])}",
        ),
        ("Unsupported", amount(unsupported) if unsupported["sessions"] else "none"),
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


def doubts(of: dicts.Coverage, advice: list[str]) -> list[str]:
    """`advice` says how to add the sessions that may belong."""
    lines = []
    for note in (may_belong(of) and may_belong(of) + advice, excluded_in_doubt(of)):
        lines += ["", *note] if note else []
    return lines


def tasks(run: dicts.RunInfo | dicts.Receipt) -> str:
    return f"{run['tasks']['done']}/{run['tasks']['total']}"


def run_facts(run: dicts.RunInfo) -> list[str]:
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
            ("Repeats", run["againOf"] and f"run {run['againOf']}"),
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


def analyst(run: dicts.RunInfo) -> str:
    which = run["options"]["model"] or run["options"]["command"]
    return f"{run['analyst']} ({which})" if which else run["analyst"]


def estimate(run: dicts.RunInfo) -> list[str]:
    assert run["estimate"] is not None
    return facts([("Analyst", analyst(run)), *estimate_facts(run["estimate"], run["options"])])


def estimate_facts(of: dicts.Estimate, options: dicts.Options) -> list[tuple[str, object]]:
    limit = options["maxCost"]
    reused = f" ({of['reused']:,} more are reused at no cost)" if of["reused"] else ""
    cost = describe_cost(of["cost"], of.get("terms"))
    return [
        ("Tasks", f"{of['tasks']:,}{reused}, then the synthesis"),
        ("Tokens", f"about {of['inputTokens']:,} in and {of['outputTokens']:,} out"),
        ("Also sent", also_sent(of.get("terms"))),
        ("Cost", cost if limit is None else f"{cost}, stopping at {format_cost(limit)}"),
    ]


def open_attempts(run: dicts.RunInfo) -> str:
    return ", ".join(
        f"{each['taskId']} attempt {each['attempt']}"
        + (f" ({each['delegate']})" if each["delegate"] else "")
        for each in run["openAttempts"]
    )


def one_context_warning(run: dicts.RunInfo) -> str:
    assert run["cut"] is not None
    return (
        f"without delegates, one context must read {plural(run['cut']['tasks'], 'task')}, "
        f"about {run['cut']['tokens']:,} tokens"
        + (", and will probably run out." if run["cut"]["tokens"] > _USUAL_CONTEXT else ".")
    )


def spread(occurrences: int, sessions: int, kinds: Mapping[str, int]) -> str:
    """Such as "9 times in 6 sessions: 4 corrections, 5 requests"."""
    whole = f"{plural(occurrences, 'time')} in {plural(sessions, 'session')}"
    parts = ", ".join(plural(count, kind.replace("-", " ")) for kind, count in kinds.items())
    return f"{whole}: {parts}" if parts else whole


def other_kinds(kind: str, kinds: Mapping[str, int]) -> Mapping[str, int]:
    """None where the finding's own kind says it all."""
    return {} if kinds.keys() == {kind} else kinds


def finding_counts(finding: dicts.FindingFacts) -> str:
    kinds = other_kinds(finding["kind"], finding.get("kinds", {}))
    counts = spread(finding["occurrences"], finding["sessions"], kinds)
    return f"{finding['kind']}, {counts} ({finding['id']})"


def proposal_lines(finding: dicts.FindingFacts) -> Iterator[str]:
    if skill := finding.get("skill"):
        yield f"Proposed skill {skill['name']}: {finding['proposal']}"
        yield from (f"{number}. {step}" for number, step in enumerate(skill["steps"], 1))
    elif finding["proposal"]:
        status = finding["status"] or (finding["rule"] and "in force already")
        yield f"Proposal{f' ({status})' if status else ''}: {finding['proposal']}"
        if not finding["rule"] and (files := finding.get("files")):
            yield f"For: {', '.join(files)}"
    yield from (f"Also proposed: {each}" for each in finding.get("otherProposals", ()))
