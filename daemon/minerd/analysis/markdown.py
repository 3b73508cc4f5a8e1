"""Analyses and syntheses as Markdown. The reader forgives style; the checks judge the content."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from minerd.analysis.findings import Citation, Claim, Draft, Merge, Synthesis

NO_FINDINGS = "No findings."

_BULLET = r"(?:[-*+•]|\d+[.)])"
_HEADING = re.compile(r"(#{2,3}) +(.*)")
_FENCE = re.compile(r"(`{3,}|~{3,})[\w-]*")
_FIELD = re.compile(
    rf"(?:{_BULLET} +)?[*_]*(kind|key|proposal|merges|status)(?::[*_]*(?= |$)|[*_]*:) *(.*)", re.I
)
_CITATION = re.compile(rf"({_BULLET} +)?[*_`]*\[(E\d+)\][*_`]*[ :–—-]*(.*)")
_OPENING_MARKS = "\"“„«「'‘"
_CLOSING_MARKS = {"'": "'’", "‘": "'’", "«": "»", "「": "」"}
_CONTEXT = re.compile(r"[(\[][*_]*context", re.I)
FINDING_ID = re.compile(r"(?:T\d+|R\d+/S\d+)/F\d+")
_DROPPED = re.compile(
    rf"(?:{_BULLET} +)?((?:[*_`\[\], ]|{FINDING_ID.pattern})+)[ :–—-]*(.*)",
)
_NOTHING = re.compile(r"^[\W_]*no findings[\W_]*$", re.I | re.M)
_NO_PROPOSAL = re.compile(r"[\W_]*(none|n/a)?[\W_]*", re.I)


@dataclass(slots=True, frozen=True)
class Fault:
    line: int
    message: str


@dataclass(slots=True)
class _Section:
    title: str
    line: int
    fields: dict[str, str] = field(default_factory=dict)
    lines: list[tuple[int, str]] = field(default_factory=list)


def read_analysis(text: str) -> tuple[list[Draft], list[Fault]]:
    preamble, *sections = _sections(text)
    drafts = []
    faults = [
        Fault(number, "This citation stands above the first `## Title`. Move it into a finding.")
        for number, line in preamble.lines
        if (stray := _CITATION.match(line)) and stray[1]
    ]
    for section in sections:
        if _NOTHING.match(section.title) and not any(line for _, line in section.lines):
            continue
        draft = Draft(section.title, "", line=section.line)
        prose = []
        lines = iter(section.lines)
        for number, line in lines:
            cited = _CITATION.match(line)
            if cited and (cited[1] or cited[3].startswith(tuple(_OPENING_MARKS))):
                if citation := _citation(cited[2], cited[3], number, lines):
                    draft.citations.append(citation)
                else:
                    faults.append(Fault(number, f'Write it as: - [{cited[2]}] "exact words"'))
            else:
                prose.append(line)
        _fill(draft, section, prose)
        drafts.append(draft)
    if not drafts and not _NOTHING.search(text.replace("#", "")):
        faults.append(Fault(1, f"Begin each finding with `## Title`, or write `{NO_FINDINGS}`"))
    return drafts, faults


def _citation(
    label: str, rest: str, number: int, following: Iterator[tuple[int, str]]
) -> Citation | None:
    start = next((at for at, char in enumerate(rest) if char in _OPENING_MARKS), None)
    if start is None:
        return None
    closers = _CLOSING_MARKS.get(rest[start], '"”“')
    while (end := max(rest.rfind(mark, start + 1) for mark in closers)) < 0:
        if not (more := next(following, (0, ""))[1]):
            return None
        rest += f" {more}"
    context = bool(_CONTEXT.search(rest[:start] + rest[end + 1 :]))
    return Citation(label, rest[start + 1 : end], context, number)


def read_synthesis(text: str) -> tuple[Synthesis, list[Fault]]:
    preamble, *sections = _sections(text)
    synthesis, faults = Synthesis(_paragraphs([line for _, line in preamble.lines])), []
    for section in sections:
        if section.title.lower() != "dropped":
            merge = Merge(section.title, "", line=section.line)
            merge.merges = FINDING_ID.findall(section.fields.get("merges", ""))
            _fill(merge, section, [line for _, line in section.lines])
            if "proposal" in section.fields:
                merge.proposal = merge.proposal or ""
            status = section.fields.get("status", "")
            merge.status = next(iter(re.findall("[a-z]+", status.lower())), None)
            merge.rule = next(iter(re.findall(r"\bL\d+", status)), None)
            synthesis.merges.append(merge)
            continue
        for number, line in section.lines:
            listed = _DROPPED.match(line)
            if listed and (ids := FINDING_ID.findall(listed[1])):
                if not listed[2]:
                    faults.append(Fault(number, f"Say why it is dropped: - {ids[0]}: reason"))
                synthesis.dropped += ((id, listed[2]) for id in ids)
    return synthesis, faults


def _sections(text: str) -> list[_Section]:
    """The first is what stands above any heading."""
    lines = [line.strip() for line in text.removeprefix("\ufeff").split("\n")]
    # Findings written one level too deep are still findings.
    level = "##" if any(line.startswith("## ") for line in lines) else "###"
    sections = [_Section("", 1)]
    running = None  # The field whose value a following line continues.
    for number, line in enumerate(lines, 1):
        section = sections[-1]
        heading, named = _HEADING.fullmatch(line), _FIELD.fullmatch(line)
        if heading and heading[1] == level:
            sections.append(_Section(heading[2].strip("*# "), number))
        elif named and len(sections) > 1:
            running = named[1].lower()
            section.fields[running] = f"{section.fields.get(running, '')} {named[2]}".strip()
            continue
        elif _FENCE.fullmatch(line) or line in ("---", "***") or line.startswith("# "):
            pass
        elif _continues(running, line):
            section.fields[running or ""] += f" {line}"
            continue
        else:
            section.lines.append((number, line))
        running = None
    return sections


def _continues(name: str | None, line: str) -> bool:
    if name == "merges":
        return bool(line) and not FINDING_ID.sub("", line).strip("-*+•`_,;. ")
    return name == "proposal" and bool(line) and not _CITATION.match(line)


def _fill(claim: Claim, section: _Section, prose: list[str]) -> None:
    claim.kind = "-".join(re.findall(r"[^\W_]+", section.fields.get("kind", "").lower()))
    claim.key = section.fields.get("key") or None
    claim.prose = _paragraphs(prose)
    proposal = section.fields.get("proposal", "").strip()
    claim.proposal = None if _NO_PROPOSAL.fullmatch(proposal) else proposal


def _paragraphs(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def write_analysis(drafts: Sequence[Draft]) -> str:
    def citations(draft: Draft) -> str:
        return "\n".join(
            f'- [{cited.label}] "{_line(cited.quote)}"{" (context)" * cited.context}'
            for cited in draft.citations
        )

    sections = [_section(draft, [], citations(draft)) for draft in drafts]
    return "\n\n".join(sections or [NO_FINDINGS]) + "\n"


def write_synthesis(synthesis: Synthesis) -> str:
    parts = [synthesis.answer]
    for merge in synthesis.merges:
        declined = "" if merge.proposal else "Proposal: none"
        parts.append(_section(merge, [f"Merges: {', '.join(merge.merges)}"], declined))
    if synthesis.dropped:
        listed = (f"- {id}: {_line(reason)}" for id, reason in synthesis.dropped)
        parts.append("\n".join(["## Dropped", *listed]))
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(claim: Claim, fields: list[str], body: str) -> str:
    head = [f"## {_line(claim.title)}", f"Kind: {claim.kind}"]
    if claim.key:
        head.append(f"Key: {_line(claim.key)}")
    proposal = f"Proposal: {_line(claim.proposal)}" if claim.proposal else ""
    parts = ("\n".join(head + fields), _line(claim.prose), body, proposal)
    return "\n\n".join(filter(None, parts))


def _line(text: str) -> str:
    return " ".join(text.split())
