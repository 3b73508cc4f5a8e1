"""Coverage, runs and findings in words."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.comparison_text import some, words
from minerd_protocol._wording.formats import (
    also_sent,
    describe_cost,
    describe_matching,
    describe_timeframe,
    describe_usage,
    format_cost,
    format_size,
    harness_name,
    not_read,
    plural,
)
from minerd_protocol._wording.project_text import excluded_in_doubt, how_to_add, may_belong
from minerd_protocol._wording.search_text import BUILT

TOP_FINDINGS = 7  # So many lead the terminal, the summary and the report.
_GOAL_CHARACTERS = 60
_USUAL_CONTEXT = 150_000  # Tokens, less what an agent needs for itself.
# The kinds of quote that are the user's own words.
_SAID = {"correction", "request", "standing-order", "repeated-instruction", "chore", "preference"}


def facts(pairs: Iterable[tuple[str, object]]) -> list[str]:
    return [f"{name:<13}{value}" for name, value in pairs if value]


def dates(totals: dicts.Totals | dicts.FindingFacts) -> str:
    first, last = totals["firstDate"], totals["lastDate"]
    return "none" if not first else first if first == last else f"{first} to {last}"


def amount(totals: dicts.Totals) -> str:
    size = format_size(totals["bytes"])
    return f"{plural(totals['sessions'], 'session')} ({size}), {dates(totals)}"


def coverage(of: dicts.Coverage, *, repeats: bool = False) -> list[str]:
    return facts(coverage_facts(of)) + doubts(of, how_to_add(of, repeats=repeats))


def coverage_facts(of: dicts.Coverage) -> list[tuple[str, object]]:
    unsupported, damaged = of["unsupported"], of["damaged"]
    matching = of.get("matching")  # A daemon of the first release sends none.
    return [
        ("Projects", ", ".join(of["projects"]) or "all"),
        ("Timeframe", describe_timeframe(of["timeframe"])),
        ("Matching", matching and matching["query"]),
        ("", matching and describe_matching(matching)),
        ("Index", matching and matching["built"] and BUILT),
        ("Dates", dates(of)),
        ("Sessions", f"{of['sessions']:,} ({format_size(of['bytes'])})"),
        *((harness_name(each["harness"]), amount(each)) for each in of["harnesses"]),
        ("Passed over", not_read(of.get("notRead", {}))),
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


def projects(run: dicts.RunInfo) -> str:
    """Their folders' names, for a list of runs."""
    return project_names(run["coverage"]) if run["coverage"] else "no project yet"


def project_names(covered: dicts.Coverage) -> str:
    names = [re.split(r"[/\\]", path.rstrip("/\\"))[-1] or path for path in covered["projects"]]
    return some(names) or "all projects"


def goal(run: dicts.RunInfo) -> str:
    """One short line, for a list of runs."""
    text = " ".join((run["goal"] or "").split())
    if len(text) > _GOAL_CHARACTERS:
        text = f"{text[:_GOAL_CHARACTERS]}…"
    return text or ("built-in signals" if run["analyst"] == "signals" else "no goal yet")


def run_line(run: dicts.RunInfo) -> str:
    """What tells a run from the others. It does not have its id."""
    name = f"{run['name']} (repeat)" if run["againOf"] else run["name"]
    return "  ".join([run["state"], name, projects(run), goal(run)])


def run_facts(run: dicts.RunInfo) -> list[str]:
    covered, cut, failure = run["coverage"], run["cut"], run["failure"]
    lease, runtime = run["lease"], run["previousRuntime"]
    matching = covered and covered.get("matching")
    asserted = (each["name"] for each in run["assertions"])
    return facts(
        [
            ("Run", f"{run['runId']} ({run['state']})"),
            ("Projects", covered and (", ".join(covered["projects"]) or "all")),
            ("Goal", run["goal"]),
            ("Analyst", analyst(run)),
            ("Owner", lease["agent"] and lease["agent"]["id"]),
            ("Covers", covered and f"{plural(covered['sessions'], 'session')}, {dates(covered)}"),
            ("Matching", matching and f"{matching['query']} (the rest was not read)"),
            ("Repeats", run["againOf"] and f"run {run['againOf']}"),
            ("Reuses", run["cutFrom"] and f"run {run['cutFrom']['runId']}"),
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
    if occurrences == 1:
        whole = "once"
    parts = ", ".join(plural(count, words(kind)) for kind, count in kinds.items())
    return f"{whole}: {parts}" if parts else whole


def other_kinds(kind: str, kinds: Mapping[str, int]) -> Mapping[str, int]:
    """None where the finding's own kind says it all. What is repeated is a request, unless it is
    said to be more."""
    is_plain = kind in ("chore", "repeated-instruction") and kinds.keys() == {"request"}
    return {} if is_plain or kinds.keys() == {kind} else kinds


def finding_counts(finding: dicts.FindingFacts) -> str:
    kinds = other_kinds(finding["kind"], finding.get("kinds", {}))
    counts = spread(finding["occurrences"], finding["sessions"], kinds)
    return f"{words(finding['kind'])}, {counts} ({finding['id']})"


def speaker(name: str) -> str:
    return "you" if name == "human" else name


def background(occurrences: Mapping[str, int]) -> str:
    listed = ", ".join(f"{title} ({count:,})" for title, count in occurrences.items())
    return listed and f"Background, which the agent mended by itself: {listed}."


def rule_in_force(finding: dicts.FindingFacts) -> str:
    """Empty unless an instruction file has its rule. The rule may be older than its date, which is
    that of its line's last commit or its file's last change, so no more is claimed than that."""
    rule, status = finding["rule"], finding["status"]
    if status == "remove":
        return "You have this rule, and could remove it"
    if not rule and status != "ignored":
        return ""
    is_said = _SAID.issuperset(finding.get("kinds") or [finding["kind"]])
    opening = f"You have this rule, and {'had to say it' if is_said else 'it came up'}"
    if rule and rule["occurrencesSince"]:
        return f"{opening} {plural(rule['occurrencesSince'], 'time')} since {rule['since']}"
    whole = f"{opening} {plural(finding['occurrences'], 'time')}"
    return f"{whole} before it was last saved, on {rule['since']}" if rule else whole


def proposal_lines(finding: dicts.FindingFacts, pasteable: Container[str] = ()) -> Iterator[str]:
    """It leaves out a proposal that is among the rules which follow, ready to paste."""
    rule, proposal = finding["rule"], finding["proposal"]
    if standing := rule_in_force(finding):
        yield f"{standing}: {rule['text'] if rule else proposal or finding['title']}"
        if rule:
            yield f"In: {rule['path']}:{rule['line']}"
    elif skill := finding.get("skill"):
        yield f"Proposed skill {skill['name']}: {proposal}"
        yield " ".join(f"({number}) {step}" for number, step in enumerate(skill["steps"], 1))
    elif proposal and proposal not in pasteable:
        yield f"Proposal: {proposal}"
        if files := finding.get("files"):
            yield f"For: {', '.join(files)}"
    yield from (f"Also proposed: {each}" for each in finding.get("otherProposals", ()))
