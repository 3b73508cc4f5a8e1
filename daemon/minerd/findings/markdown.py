"""Analyses and syntheses as Markdown. The reader forgives style; the checks judge the content."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from minerd.findings.faults import Fault
from minerd.findings.finding import Citation, Claim, Draft, Merge, Skill, Synthesis
from minerd.findings.kinds import CHORE, MARKS
from minerd.findings.sections import (
    BULLET,
    FINDING_ID,
    LABEL,
    QUOTE_REFERENCE,
    Section,
    paragraphs,
    split_sections,
)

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
_ANY_MARK = "|".join(MARKS).replace("-", "[ -]")
_MARK = re.compile(rf"(?:[(\[]|\] |^ *[—–-] )[*_ ]*({_ANY_MARK})s?[*_]* *(?:[,;:)\]]|$)", re.I)
_MARKED_END = re.compile(rf'["”] \((?:{_ANY_MARK})\)', re.I)
_OWN_MARK = re.compile(r"[ *_]*\(([a-z][a-z -]{2,30})\)", re.I)
_SEEN_ONCE = re.compile(r"seen once\b", re.I)
_GIST_OPENING = re.compile(r"[ *_]*(?:[(\[][^()\[\]]{0,40}[)\]])?[ *_:—–-]*")
_SKILL_NAME_CHARACTERS = 64
_BARE_NUMBERS = re.compile(rf"({FINDING_ID.pattern})((?:(?:, ?|/| and )F\d{{1,9}}\b)+)")
_DROPPED = re.compile(rf"(?:{BULLET} +)?((?:[*_`\[\], ]|{FINDING_ID.pattern})+)[ :–—-]*(.*)")
_NOTHING = re.compile(r"[\W_]{0,10}no (?:relevant )?findings\b(?!\?)", re.I)
_NO_PROPOSAL = re.compile(
    r"[\W_]{0,10}(?:$|(?:none|n/a|no proposal)(?: needed| required)?[*_`]* ?(?:$|[.,;(–—-]))", re.I
)
_PLURAL_KINDS = {"corrections": "correction", "preferences": "preference", "chores": CHORE}
_PREAMBLE = re.compile(r"\A[^\n]{0,100}\bhere(?: is| are|['’]s)\b[^\n]{0,80}:(?:\n+|\Z)", re.I)


def read_analysis(text: str) -> tuple[list[Draft], list[Fault]]:
    sections = split_sections(text)
    drafts: list[Draft] = []
    faults: list[Fault] = []
    for section in sections:
        draft = Draft(section.title, "", line=section.line)
        prose, remarks, faults_before = [], [], len(faults)
        lines = iter(section.lines)
        for number, line in lines:
            if not _is_citation(line):
                prose.append(line)
            elif cited := _citation(line, number, lines):
                draft.citations.append(cited[0])
                remarks.append(cited[1])
            else:
                faults.append(Fault(number, 'Write it as: - [E1] "exact words", with one label.'))
        _fill(draft, section, prose, faults)
        names_skill = not _NO_PROPOSAL.match(section.fields.get("skill", ""))
        if names_skill and not draft.skill and draft.kind in ("", CHORE):
            message = "Write `Skill: a-name-like-this`, and below it the steps as a numbered list."
            faults.append(Fault(section.line, message))
        if section is sections[0]:
            message = "This citation stands above the first `## Title`. Move it into a finding."
            faults += (Fault(citation.line, message) for citation in draft.citations)
        elif _SEEN_ONCE.match(section.title):
            if draft.proposal:
                message = "This list has no proposals. Give that line a `## Title` of its own."
                faults.append(Fault(section.line, message))
            drafts += _listed(draft, remarks)
        # A heading with neither fields nor citations is a title, an introduction or a farewell.
        elif section.fields or draft.citations or len(faults) > faults_before:
            drafts.append(draft)
    said = (line for each in sections for line in [each.title, *(line for _, line in each.lines)])
    if not drafts and not any(map(_NOTHING.match, said)):
        message = f"Give each finding a `## Title`, a Kind and a citation, or write `{NO_FINDINGS}`"
        faults.append(Fault(1, message))
    return drafts, faults


def _listed(heap: Draft, remarks: Sequence[str]) -> Iterator[Draft]:
    """Each line of a `Seen once` list is a finding, whose title is the remark after its quote."""
    for citation, remark in zip(heap.citations, remarks, strict=True):
        if not citation.context:
            own = _OWN_MARK.match(remark)
            kind = citation.kind or (_kind(own[1]) if own else heap.kind)
            title = _GIST_OPENING.sub("", remark, 1).rstrip("*_. ") or citation.quote
            yield Draft(title, kind, citations=[citation], line=citation.line, listed=True)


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


def _citation(
    line: str, number: int, following: Iterator[tuple[int, str]]
) -> tuple[Citation, str] | None:
    """With what follows the quote."""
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
    rest = line[end + 1 :].strip(" *_")
    if marked := _MARKED_END.search(line, start + 1):
        end = marked.start()
    elif remark and line[end + 1 :].strip() and not _CONTEXT.match(rest):
        end = remark.start()
    labels = LABEL.findall(line[:start]) or LABEL.findall(line[end + 1 :])
    if len(labels) != 1 or start > _LEAD_CHARACTERS:
        return None
    lead, rest = line[:start], line[end + 1 :]
    mark = _MARK.search(lead) or _MARK.search(rest)
    # The few words after a mark may well speak of some context.
    context = "(context)" in lead + rest if marked else bool(_CONTEXT.search(f"{lead} {rest}"))
    kind = _kind(mark[1]) if mark and not context else ""
    return Citation(labels[0], line[start + 1 : end], context, number, kind), rest


def read_synthesis(text: str) -> tuple[Synthesis, list[Fault]]:
    sections, synthesis = split_sections(text), Synthesis()
    faults: list[Fault] = []
    answer = []
    for section in sections:
        if "merges" not in section.fields and section.title.lower().startswith("dropped"):
            _read_dropped(section, synthesis, faults)
        elif "merges" not in section.fields and _SEEN_ONCE.match(section.title):
            continue  # What is not merged stands alone anyway.
        elif section.fields or (synthesis.merges and FINDING_ID.search(section.text)):
            synthesis.merges.append(_merge(section, faults))
        elif not synthesis.merges:
            answer.append(section.text)
    synthesis.answer = _in_full(_PREAMBLE.sub("", "\n\n".join(filter(None, answer))))
    return synthesis, faults


def _in_full(text: str) -> str:
    """Models shorten `T0001/F2, T0001/F3` to `T0001/F2, F3`."""

    def spelt_out(found: re.Match[str]) -> str:
        task = found[1].rpartition("/")[0]
        return ", ".join([found[1], *(f"{task}/{each}" for each in re.findall(r"F\d+", found[2]))])

    return _BARE_NUMBERS.sub(spelt_out, text)


def _merge(section: Section, faults: list[Fault]) -> Merge:
    merge = Merge(section.title, "", line=section.line)
    merge.merges = FINDING_ID.findall(_in_full(section.fields.get("merges", "")))
    lead = section.fields.get("lead", "")
    merge.lead = next(iter(QUOTE_REFERENCE.findall(lead) or FINDING_ID.findall(lead)), None)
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
    claim.kind = _kind(section.fields.get("kind", ""))
    claim.key = section.fields.get("key") or None
    claim.prose = paragraphs(prose)
    proposal = section.fields.get("proposal", "").strip()
    claim.proposal = None if _NO_PROPOSAL.match(proposal) else proposal
    if skill := _skill(section):
        claim.kind, claim.skill, claim.proposal = CHORE, skill, claim.proposal or claim.title


def _kind(stated: str) -> str:
    kind = "-".join(re.findall(r"[^\W_]+", re.split("[(,;/]", stated.lower())[0]))
    return _PLURAL_KINDS.get(kind, kind)


def _skill(section: Section) -> Skill | None:
    """Its name is fit to be a folder's, and is one that every harness accepts."""
    stated = re.split(r"[(:—–]| - ", section.fields.get("skill", "").lower())[0]
    name = "-".join(re.findall("[a-z0-9]+", stated))
    if len(name) > _SKILL_NAME_CHARACTERS:
        name = name[: _SKILL_NAME_CHARACTERS + 1].rpartition("-")[0]
    listed = section.fields.get("steps", "")
    steps = re.split(rf"(?:^|\n){BULLET} +" if "\n" in listed else r"(?:^| )\d\d?[.)] +|; ", listed)
    steps = [step.strip() for step in steps if step.strip()]
    return Skill(name, steps) if name and steps else None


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
        return "\n".join(f'- [{c.label}] "{_line(c.quote)}"{_mark(c)}' for c in draft.citations)

    sections = [_section(draft, [], citations(draft)) for draft in drafts]
    return "\n\n".join(sections or [NO_FINDINGS]) + "\n"


def _mark(cited: Citation) -> str:
    mark = "context" if cited.context else cited.kind.replace("-", " ")
    return f" ({mark})" if mark else ""


def write_synthesis(synthesis: Synthesis) -> str:
    parts = [synthesis.answer]
    for merge in synthesis.merges:
        declined = "" if merge.proposal else "Proposal: none"
        fields = [f"Merges: {', '.join(merge.merges)}"]
        if merge.lead:
            fields.append(f"Lead: {merge.lead}")
        if merge.status:
            fields.append(f"Status: {merge.status} {merge.rule or ''}".strip())
        parts.append(_section(merge, fields, declined))
    if synthesis.dropped:
        listed = (f"- {id}: {_line(reason)}" for id, reason in synthesis.dropped)
        parts.append("\n".join(["## Dropped", *listed]))
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(claim: Claim, fields: list[str], body: str) -> str:
    head = [f"## {_line(claim.title)}", f"Kind: {claim.kind}"]
    if claim.key:
        head.append(f"Key: {_line(claim.key)}")
    proposal = f"Proposal: {_line(claim.proposal)}" if claim.proposal else ""
    if claim.skill:
        steps = (f"{number}. {_line(step)}" for number, step in enumerate(claim.skill.steps, 1))
        proposal = "\n".join([proposal, f"Skill: {claim.skill.name}", *steps])
    parts = ("\n".join(head + fields), _line(claim.prose), body, proposal)
    return "\n\n".join(filter(None, parts))


def _line(text: str) -> str:
    return " ".join(text.split())
