"""The input of a synthesis. It shows as many of each finding's quotes as the task has room for.

History's text and an analyst's are indented, as in a snippet, so none can pose as a heading.
"""

from collections.abc import Mapping
from datetime import UTC
from typing import NamedTuple

from minerd.base.templates import render
from minerd.base.timeframe import day
from minerd.cut.text import shorten
from minerd.cut.tokens import estimate_tokens
from minerd.findings.finding import Finding
from minerd.findings.instruction_files import Rule, Rules
from minerd.findings.ranking import best_quotes
from minerd.tasks.rounds import Round
from minerd_protocol._wording.comparison_text import words
from minerd_protocol._wording.formats import plural

_LISTED_HEADING = "# Seen once\n\n"


class _Fullness(NamedTuple):
    quotes: int
    quote_characters: int
    characters: int  # Of any other line.


_FULLEST, _PLANNED = _Fullness(10, 300, 400), _Fullness(2, 100, 240)
_FULLNESSES = (
    _FULLEST,
    _Fullness(6, 200, 400),
    _Fullness(4, 140, 300),
    _Fullness(3, 100, 240),
    _PLANNED,
)
# For a finding that would else take more than a third of a task.
_BARE = (_Fullness(2, 60, 100), _Fullness(1, 40, 40))


def least_tokens(findings: Mapping[str, Finding], room: int) -> dict[str, int]:
    """What each finding needs, in whichever task."""
    heading = estimate_tokens(_LISTED_HEADING)
    blocks = _blocks(findings, _PLANNED, room)
    return {
        id: estimate_tokens(text) + heading * findings[id].listed for id, text in blocks.items()
    }


def most_tokens(findings: Mapping[str, Finding], room: int) -> int:
    return estimate_tokens(_findings(findings, _FULLEST, room))


def describe(findings: Mapping[str, Finding], planned: Round) -> str:
    rules = describe_rules(planned.rules) if planned.rules else ""
    for fullness in (*_FULLNESSES, *_BARE):
        text = _findings(findings, fullness, planned.input_tokens) + rules
        if estimate_tokens(text) <= planned.input_tokens:
            break
    return text


def describe_rules(rules: Rules) -> str:
    files: dict[str, list[tuple[str, Rule]]] = {}
    for label, rule in rules.lines.items():
        files.setdefault(rule.path, []).append((label, rule))
    return render(
        "tasks/templates/rules.md.j2",
        files=files,
        left_out=rules.left_out,
        day=lambda ms: day(ms, UTC),
    )


def _findings(findings: Mapping[str, Finding], fullness: _Fullness, room: int) -> str:
    blocks = _blocks(findings, fullness, room)
    text = "".join(block for id, block in blocks.items() if not findings[id].listed)
    if listed := "".join(block for id, block in blocks.items() if findings[id].listed):
        text += f"{_LISTED_HEADING}{listed}\n"
    return text or "There are no findings.\n\n"


def _blocks(findings: Mapping[str, Finding], fullness: _Fullness, room: int) -> dict[str, str]:
    """Each is short enough that at least three fit a task."""
    has_projects = len({project for f in findings.values() for project in f.projects}) > 1
    leaner = [each for each in (*_FULLNESSES, *_BARE) if each <= fullness]

    def block(finding: Finding) -> str:
        where = f" in {_project_names(finding)}" if has_projects else ""
        for each in leaner:
            text = (_listed if finding.listed else _in_full)(finding, where, each)
            if estimate_tokens(text) <= room // 3:
                return text
        return f"## [{finding.id}]\n\n    {_line(finding.title, 40)}\n\n"

    return {id: block(finding) for id, finding in findings.items()}


def _listed(finding: Finding, where: str, fullness: _Fullness) -> str:
    quote = finding.counted[0].quote
    title = "" if quote.startswith(finding.title[:30]) else f"{_line(finding.title, 100)}: "
    said = f'{title}"{_line(quote, fullness.quote_characters)}"'
    return f"    [{finding.id}] {_line(words(finding.kind), 40)}{where}: {said}\n"


def _in_full(finding: Finding, where: str, fullness: _Fullness) -> str:
    times = [item.time for item in finding.counted]
    first, last = day(min(times), UTC), day(max(times), UTC)
    spread = f"{plural(finding.occurrences, 'time')} in {plural(finding.sessions, 'session')}"
    heading = f"## [{finding.id}] {spread}, {first if first == last else f'{first} to {last}'}\n\n"
    about = [finding.title, f"Kind: {finding.kind}{',' * bool(where)}{where}", finding.prose]
    if finding.proposal:
        about.append(f"Proposal: {finding.proposal}")
    if skill := finding.skill:
        about += f"Skill: {skill.name}", f"Steps: {'; '.join(skill.steps)}"
    lines = [_line(line, fullness.characters) for line in about if line]
    for item in best_quotes(finding.evidence, fullness.quotes):
        mark = words(item.kind or finding.kind) if item.speaker == "human" else item.speaker
        quote = _line(item.quote, fullness.quote_characters)
        lines.append(f'{item.reference} "{quote}" ({_line(mark, 40)})')
    return heading + "".join(f"    {line}\n" for line in lines) + "\n"


def _project_names(finding: Finding) -> str:
    names = (each.replace("\\", "/").rstrip("/").rpartition("/")[2] for each in finding.projects)
    return _line(", ".join(names), 60)


def _line(text: str, characters: int) -> str:
    return shorten(" ".join(text.split()), characters, lambda _: "…")
