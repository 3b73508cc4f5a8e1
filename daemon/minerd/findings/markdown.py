"""Analyses and syntheses as Markdown. The reader forgives style; the checks judge the content."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from minerd.findings.finding import Citation, Claim, Draft, Merge, Synthesis
from minerd.findings.sections import BULLET, FINDING_ID, LABEL, Section, paragraphs, split_sections

C = TypeVar("C", bound=Claim)
NO_FINDINGS = "No findings."

_ITEM = re.compile(rf"{BULLET} +|> *")
_QUOTE_OPENING = re.compile("[\"“„«「]|(?<!\\w)['‘]")
_CLOSING_MARKS = {"'": "'’", "‘": "'’", "«": "»", "「": "」"}
# What may stand between a bullet and the quote: the label, a speaker, "(context)".
_LEAD_CHARACTERS = 40
_LONGEST_QUOTE_LINES = 40
_REMARK = re.compile(r"[\"”] +[(—–]")
_CONTEXT = re.compile(r"[(\[][^()\[\]]{0,40}\bcontext\b", re.I)
_DROPPED = re.compile(rf"(?:{BULLET} +)?((?:[*_`\[\], ]|{FINDING_ID.pattern})+)[ :–—-]*(.*)")
_NOTHING = re.compile(r"[\W_]{0,10}no (?:relevant )?findings\b(?!\?)", re.I)
_NO_PROPOSAL = re.compile(
    r"[\W_]{0,10}(?:$|(?:none|n/a|no proposal)(?: needed| required)?[*_`]* ?(?:$|[.,;(–—-]))", re.I
)
_PLURAL_KINDS = {"corrections": "correction", "preferences": "preference"}
_PREAMBLE = re.compile(r"\A[^\n]{0,100}\bhere(?: is| are|['’]s)\b[^\n]{0,80}:(?:\n+|\Z)", re.I)


@dataclass(slots=True, frozen=True)
class Fault:
    line: int
    message: str


def read_analysis(text: str) -> tuple[list[Draft], list[Fault]]:
    sections, drafts = split_sections(text), []
    faults: list[Fault] = []
    for section in sections:
        draft = Draft(section.title, "", line=section.line)
        prose, faults_before = [], len(faults)
        lines = iter(section.lines)
        for number, line in lines:
            if not _is_citation(line):
                prose.append(line)
            elif citation := _citation(line, number, lines):
                draft.citations.append(citation)
            else:
                faults.append(Fault(number, 'Write it as: - [E1] "exact words", with one label.'))
        _fill(draft, section, prose, faults)
        if section is sections[0]:
            message = "This citation stands above the first `## Title`. Move it into a finding."
            faults += (Fault(citation.line, message) for citation in draft.citations)
        # A heading with neither fields nor citations is a title, an introduction or a farewell.
        elif section.fields or draft.citations or len(faults) > faults_before:
            drafts.append(draft)
    said = (line for each in sections for line in [each.title, *(line for _, line in each.lines)])
    if not drafts and not any(map(_NOTHING.match, said)):
        message = f"Give each finding a `## Title`, a Kind and a citation, or write `{NO_FINDINGS}`"
        faults.append(Fault(1, message))
    return drafts, faults


def _is_citation(line: str) -> bool:
    """Anything that a reader would take for one, so that none goes unchecked."""
    item = _ITEM.match(line)
    body = line[item.end() if item else 0 :]
    if not (label := LABEL.search(body)):
        return False
    quote = _QUOTE_OPENING.search(body)
    if item:
        return bool(quote) or body.lstrip("*_`").startswith(f"[{label[0]}]")
    return bool(quote and label.start() < 4 and 0 < quote.start() - label.end() < 6)


def _citation(line: str, number: int, following: Iterator[tuple[int, str]]) -> Citation | None:
    if not (opening := _QUOTE_OPENING.search(line)):
        return None
    start, closers = opening.start(), _CLOSING_MARKS.get(opening[0], '"”“')
    for _ in range(_LONGEST_QUOTE_LINES):
        if (end := max(line.rfind(mark, start + 1) for mark in closers)) >= 0:
            break
        if not (more := next(following, (0, ""))[1]):
            return None
        line += f" {more}"
    else:
        return None
    # A remark after the quote may have quotation marks of its own.
    remark = _REMARK.search(line, start + 1, end)
    if remark and line[end + 1 :].strip() and not _CONTEXT.match(line[end + 1 :].strip(" *_")):
        end = remark.start()
    labels = LABEL.findall(line[:start]) or LABEL.findall(line[end + 1 :])
    if len(labels) != 1 or start > _LEAD_CHARACTERS:
        return None
    context = bool(_CONTEXT.search(f"{line[:start]} {line[end + 1 :]}"))
    return Citation(labels[0], line[start + 1 : end], context, number)


def read_synthesis(text: str) -> tuple[Synthesis, list[Fault]]:
    sections, synthesis = split_sections(text), Synthesis()
    faults: list[Fault] = []
    answer = []
    for section in sections:
        if "merges" not in section.fields and section.title.lower().startswith("dropped"):
            _read_dropped(section, synthesis, faults)
        elif section.fields or (synthesis.merges and FINDING_ID.search(section.text)):
            synthesis.merges.append(_merge(section, faults))
        elif not synthesis.merges:
            answer.append(section.text)
    synthesis.answer = _PREAMBLE.sub("", "\n\n".join(filter(None, answer)))
    return synthesis, faults


def _merge(section: Section, faults: list[Fault]) -> Merge:
    merge = Merge(section.title, "", line=section.line)
    merge.merges = FINDING_ID.findall(section.fields.get("merges", ""))
    _fill(merge, section, [line for _, line in section.lines], faults)
    if "proposal" in section.fields:
        merge.proposal = merge.proposal or ""
    if not _NO_PROPOSAL.match(status := section.fields.get("status", "")):
        merge.status = next(iter(re.findall("[a-z]+", status.lower())), None)
        merge.rule = next(iter(re.findall(r"\bL\d+", status)), None)
    return merge


def _read_dropped(section: Section, synthesis: Synthesis, faults: list[Fault]) -> None:
    for number, line in section.lines:
        listed = _DROPPED.match(line)
        if listed and (ids := FINDING_ID.findall(listed[1])):
            if not listed[2]:
                faults.append(Fault(number, f"Say why it is dropped: - {ids[0]}: reason"))
            synthesis.dropped += ((id, listed[2]) for id in ids)


def _fill(claim: Claim, section: Section, prose: list[str], faults: list[Fault]) -> None:
    message = "A second Kind. Begin each finding with its own `## Title`."
    faults += (Fault(number, message) for number, _ in section.repeated)
    first_kind = re.split("[(,;/]", section.fields.get("kind", "").lower())[0]
    kind = "-".join(re.findall(r"[^\W_]+", first_kind))
    claim.kind = _PLURAL_KINDS.get(kind, kind)
    claim.key = section.fields.get("key") or None
    claim.prose = paragraphs(prose)
    proposal = section.fields.get("proposal", "").strip()
    claim.proposal = None if _NO_PROPOSAL.match(proposal) else proposal


def as_written(claim: C) -> C:
    """The claim as it would be read back from the Markdown below, for one that code has made."""
    written = replace(
        claim,
        title=_line(claim.title).strip("*#: "),
        prose=_line(claim.prose),
        key=_line(claim.key or "") or None,
        proposal=_line(claim.proposal or "") or None,
    )
    if isinstance(written, Draft):
        written.citations = [replace(c, quote=_line(c.quote)) for c in written.citations]
    elif written.proposal is None:
        written.proposal = ""  # A merge that has none declines those of its inputs.
    return written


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
