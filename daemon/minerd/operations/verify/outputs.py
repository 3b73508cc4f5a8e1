"""Checks each accepted output against its record, its inputs and the snippet that it quotes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from minerd.cut.finished import CutTask
from minerd.cut.passage import Passage
from minerd.findings import quotes
from minerd.findings.stored import (
    StoredClaim,
    StoredEvidence,
    StoredFinding,
    pick,
    quote_kind,
)
from minerd.operations.verify.audit import Audit
from minerd.tasks.inert import unescaped
from minerd.tasks.outputs import RECORD, Output
from minerd.tasks.stored import ACCEPTED, StoredAccepted

# The form that the instructions ask for, which every version takes for a citation.
_CITATION = re.compile(r'- \[(E\d+)\] "(.*)"( \(context\))?')
_MARKED = re.compile(r'- \[(E\d+)\] "(.*?)" \((correction|request|standing order)\)(?: .*)?')
_MARKS = {"correction", "request", "standing-order"}
_ORDER_AS_CORRECTION = "standing-order", "correction"
# What a reasoning model prints above such a line is its draft, which was never checked.
_ENDS_OF_DRAFT = ("</think>", "...done thinking.")
_LABEL = re.compile(r"\bE\d+\b")
_BLANK_HEADING = re.compile(r"^\s*#[#*: ]*$", re.M)
_GAP = re.compile(r"\[… [^\]]+\]")
_WORD = re.compile(r"[^\W_]+")


def check_analysis(audit: Audit, task: CutTask, passages: Sequence[Passage]) -> None:
    output = Output(audit.folder, task.id)
    if not (accepted := accepted_record(audit, output, task.digests)):
        return
    text, by_label = accepted_text(audit, output, accepted), {p.label: p for p in passages}
    evidence = [item for finding in accepted["findings"] for item in finding["evidence"]]
    audit.quotes += len(evidence)
    recorded = {(item["label"], item["quote"], item["context"]) for item in evidence}
    labels, is_complete = Counter(item["label"] for item in evidence), True
    has_marks = accepted.get("revision", 1) > 1
    kinds = {
        (item["label"], item["quote"], quote_kind(item, finding["kind"]))
        for finding in accepted["findings"]
        for item in finding["evidence"]
    }
    stated = _stated_kinds(text)
    for line, label, quote, context, mark in _citations(text, has_marks=has_marks):
        found = quotes.locate(quote, by_label[label].text) if label in by_label else None
        audit.expect(bool(found), f"{output.published}:{line}: The quote is not in {label}.")
        # With marks of its own inside, a quote may have been taken to end sooner.
        is_plain = found and not {'"', "”"} & set(quote)
        is_complete &= (label, found, context) in recorded if is_plain else label in labels
        if is_plain and mark:
            cited = by_label[label]
            is_pasted = cited.pasted and not quotes.locate(quote, cited.typed)
            is_complete &= (label, found, "request" if is_pasted else mark) in kinds
    if has_marks:
        is_complete &= all(_is_stated(kind, stated) for *_, kind in kinds if kind not in _MARKS)
    expect_same(
        audit,
        output,
        is_complete
        and labels <= Counter(_LABEL.findall(text))
        and all(_is_in_cut(item, task.id, by_label.get(item["label"])) for item in evidence)
        and _are_claims_in(text, accepted["findings"], task.id, has_marks=has_marks),
    )


def _are_claims_in(
    text: str, findings: Sequence[StoredFinding], task_id: str, *, has_marks: bool
) -> bool:
    stated = _stated_kinds(text)

    def has_its_kind(finding: StoredFinding) -> bool:
        kind = finding["kind"]
        if not has_marks:
            return _is_stated(kind, stated)
        quoted = [quote_kind(item, kind) for item in finding["evidence"] if not item["context"]]
        pasted = kind == "request" and any(item.get("pasted") for item in finding["evidence"])
        is_borne_out = set(quoted) == {kind} or (kind, *set(quoted)) == _ORDER_AS_CORRECTION
        is_marked = kind in _MARKS and is_borne_out and (pasted or _is_stated(kind, text.lower()))
        is_mixed = kind == "repeated-instruction" and len(quoted) > 1 and bool(_MARKS & set(quoted))
        is_stated = kind not in _MARKS and (_is_stated(kind, stated) or "skill" in finding)
        return is_marked or is_mixed or is_stated

    return all(
        finding["id"] == f"{task_id}/F{number}"
        and (finding["title"] or _BLANK_HEADING.search(text))
        and has_its_kind(finding)
        and (not finding.get("listed") or "seen once" in text.lower())
        for number, finding in enumerate(findings, 1)
    ) and has_claims(
        text,
        findings,
        " ".join(e["quote"] for f in findings if f.get("listed") for e in f["evidence"]),
    )


def _stated_kinds(text: str) -> str:
    """A Kind line states one, and so do brackets after a quote. A skill makes a chore."""
    lines = [line for line in text.lower().split("\n") if "kind" in line]
    bracketed = re.findall(r"\(([a-z -]{3,31})\)", text.lower())
    return " ".join([*lines, *bracketed, "chore" * ("skill" in text.lower())])


def _is_stated(kind: str, stated: str) -> bool:
    return all(word in stated for word in _WORD.findall(kind))


def has_claims(text: str, claims: Sequence[StoredClaim], given: str = "") -> bool:
    """`given` is what the claims may have taken over from elsewhere."""
    text = f"{text} {given}"
    skills = [claim["skill"] for claim in claims if "skill" in claim]
    said = [each for c in claims for each in (c["title"], c["prose"], c["proposal"])]
    steps = (step for skill in skills for step in skill["steps"])
    names = (word for skill in skills for word in skill["name"].split("-"))
    return has_words(text, [*said, *steps]) and all(word in text.lower() for word in names)


def _citations(text: str, *, has_marks: bool) -> Iterator[tuple[int, str, str, bool, str]]:
    lines = [line.strip() for line in text.split("\n")]
    start = next((at for at, line in enumerate(lines) if line in _ENDS_OF_DRAFT), 0)
    for number, line in enumerate(lines[start:], start + 1):
        if has_marks and "(context)" not in line and (marked := _MARKED.fullmatch(line)):
            yield number, marked[1], marked[2], False, marked[3].replace(" ", "-")
        elif citation := _CITATION.fullmatch(line):
            yield number, citation[1], citation[2], bool(citation[3]), ""


def _is_in_cut(item: StoredEvidence, task_id: str, passage: Passage | None) -> bool:
    if passage is None or not item["quote"] or not quotes.places(item["quote"], passage.text)[1]:
        return False
    session = passage.session
    in_ledger = {
        "speaker": passage.speaker,
        "time": passage.time,
        "session_id": session.session_id,
        "source": session.source,
        "line": passage.line,
        "cycle": passage.cycle,
        "project": session.project,
        "task": task_id,
    }
    if passage.kind == "call":  # Its own first line stands there, perhaps shortened.
        pieces = _GAP.split(item["before"] or "")
        knows_before = all(piece.strip() in passage.text for piece in pieces)
    else:
        knows_before = item["before"] == passage.before
    return knows_before and pick(item, in_ledger) == in_ledger


def has_words(text: str, recorded: Iterable[str | None]) -> bool:
    """However the Markdown was read, a record can hold no word that it lacks, but for the mark."""
    words = _WORD.findall(" ".join(filter(None, recorded)))
    return set(words) <= {"unverified", *_WORD.findall(text)}


def accepted_record(audit: Audit, output: Output, inputs: dict[str, str]) -> StoredAccepted | None:
    accepted = ACCEPTED.read(output.folder / RECORD)
    if accepted:
        audit.expect(accepted["inputs"] == inputs, f"{output.task_id} was given other inputs.")
    elif audit.completed:
        raise output.missing_record()
    else:
        audit.expect(not output.published.exists(), f"{output.published} was never accepted.")
    return accepted


def accepted_text(audit: Audit, output: Output, accepted: StoredAccepted) -> str:
    # Between the commit and the rename, the accepted text is still the attempt's file.
    committed = output.attempt_path(accepted["attempt"])
    waiting = committed.exists() and not output.published.exists()
    data = audit.read(committed if waiting else output.published, accepted["output"])
    return unescaped(data.decode())


def expect_same(audit: Audit, output: Output, same: bool) -> None:
    audit.expect(same, f"{output.folder / RECORD} is not what {output.published.name} gives.")
