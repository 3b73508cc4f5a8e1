"""Plans rounds of synthesis: like findings together, and each task within the token budget."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC

from minerd.base.templates import render
from minerd.base.timeframe import day
from minerd.cut.finished import Cut
from minerd.cut.text import shorten
from minerd.cut.tokens import estimate_tokens
from minerd.findings.finding import Finding
from minerd.findings.instruction_files import Rule, Rules, rules_in_force
from minerd.findings.instruction_folders import cited_folders
from minerd.findings.ranking import best_quotes, ranked
from minerd.tasks.rounds import Round
from minerd_protocol._wording.formats import plural

# An answer may have to restate every input, and models write far less than they read.
_MOST_INPUTS = 120
_ANSWER_TOKENS_FOR_EACH = 60
_RULES_HEADING_TOKENS = 40
_WORD = re.compile(r"[^\W\d_]{4,}")


def next_round(
    findings: Mapping[str, Finding],
    cut: Cut,
    previous: Round | None,
    room: int,
    answer_tokens: int | None,
    environment: Mapping[str, str],
) -> Round:
    """Blocks. `room` is the tokens that a task has for its input."""
    number = previous.number + 1 if previous else 1
    most = min(_MOST_INPUTS, max(8, (answer_tokens or 1 << 20) // _ANSWER_TOKENS_FOR_EACH))
    costs = {id: estimate_tokens(_describe(finding, room)) for id, finding in findings.items()}
    in_order = [finding.id for finding in ranked(findings.values())]
    given = sum(map(len, previous.tasks.values())) if previous else None
    stalled = given is not None and len(findings) > given * 4 / 5
    if stalled or len(_batches(in_order, costs, most, room)) == 1:
        folders = cited_folders(cut, (item for f in findings.values() for item in f.counted))
        # The rules get what the findings leave, and up to a quarter even if that costs findings.
        share = max(room // 4, room - sum(costs.values())) - _RULES_HEADING_TOKENS
        rules = rules_in_force(folders, environment, share)
        fitting, *rest = _batches(
            in_order, costs, most, room - estimate_tokens(_describe_rules(rules))
        )
        if stalled or not rest:
            tasks = {f"R{number}/S0001": fitting}
            return Round(number, True, tasks, in_order[len(fitting) :], rules, room)
    batches = _batches(_by_likeness(findings.values()), costs, most, room)
    tasks = {f"R{number}/S{n:04}": ids for n, ids in enumerate(batches, 1)}
    return Round(number, False, tasks, input_tokens=room)


def _batches(ids: Sequence[str], costs: Mapping[str, int], most: int, room: int) -> list[list[str]]:
    batches: list[list[str]] = [[]]
    used = 0
    for id in ids:
        if batches[-1] and (used + costs[id] > room or len(batches[-1]) == most):
            batches.append([])
            used = 0
        batches[-1].append(id)
        used += costs[id]
    return batches


def _by_likeness(findings: Iterable[Finding]) -> list[str]:
    """Sorting titles by their most widely shared words puts those on one subject side by side."""
    stems = {f.id: (f.kind, {w[:6] for w in _WORD.findall(f.title.lower())}) for f in findings}
    spread = Counter(stem for _, words in stems.values() for stem in words)
    # A word in a fifth of all titles, such as "agent", names no subject.
    common = max(5, len(stems) // 5)

    def subject(id: str) -> tuple[str, list[str]]:
        kind, words = stems[id]
        return kind, sorted(words, key=lambda stem: (spread[stem] > common, -spread[stem], stem))

    return sorted(stems, key=subject)


def describe_inputs(findings: Mapping[str, Finding], planned: Round) -> str:
    text = "".join(_describe(finding, planned.input_tokens) for finding in findings.values())
    rules = _describe_rules(planned.rules) if planned.rules else ""
    return (text or "There are no findings.\n\n") + rules


def _describe_rules(rules: Rules) -> str:
    files: dict[str, list[tuple[str, Rule]]] = {}
    for label, rule in rules.lines.items():
        files.setdefault(rule.path, []).append((label, rule))
    return render(
        "tasks/templates/rules.md.j2",
        files=files,
        left_out=rules.left_out,
        day=lambda ms: day(ms, UTC),
    )


def _describe(finding: Finding, room: int) -> str:
    """Short enough that at least three fit a task. Its text is indented, as in a snippet."""
    times = [item.time for item in finding.counted]
    first, last = day(min(times), UTC), day(max(times), UTC)
    spread = f"{plural(finding.occurrences, 'time')} in {plural(finding.sessions, 'session')}"
    lines = [finding.title, f"Kind: {finding.kind}", finding.prose]
    lines += (f'{e.speaker}: "{e.quote}"' for e in best_quotes(finding.evidence, 2))
    if finding.proposal:
        lines.append(f"Proposal: {finding.proposal}")
    lines = [" ".join(line.split()) for line in lines if line]
    heading = f"## [{finding.id}] {spread}, {first if first == last else f'{first} to {last}'}\n\n"
    for limit in (400, 200, 100, 40):
        text = heading + "".join(f"    {shorten(line, limit)}\n" for line in lines) + "\n"
        if estimate_tokens(text) <= room // 3:
            return text
    return f"{heading}    {shorten(lines[0], 40)}\n\n"
