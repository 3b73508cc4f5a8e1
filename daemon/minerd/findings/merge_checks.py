"""The checks that every synthesis must pass, and what code fills in where it says nothing."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from minerd.findings import kinds, quotes
from minerd.findings.faults import Fault, refuse
from minerd.findings.finding import Finding, Merge, Synthesis
from minerd.findings.instruction_files import Rules
from minerd.findings.markdown import read_synthesis
from minerd.findings.sections import FINDING_ID, QUOTE_REFERENCE

_REFERENCE = rf"(?:{FINDING_ID.pattern}|{QUOTE_REFERENCE.pattern})"
_REFERENCES = re.compile(rf" ?[(\[]{_REFERENCE}(?:[,;] ?{_REFERENCE})*[)\]]")


def check_synthesis(
    text: str, inputs: Mapping[str, Finding], rules: Rules | None = None
) -> Synthesis:
    """`rules` are the last round's."""
    synthesis, faults = read_synthesis(text)
    return check_merges(synthesis, inputs, rules, faults, text.rstrip().split("\n"))


def check_merges(
    synthesis: Synthesis,
    inputs: Mapping[str, Finding],
    rules: Rules | None,
    faults: list[Fault],
    lines: Sequence[str] = (),
) -> Synthesis:
    """Each input must be merged or dropped exactly once, but a listed one that is not mentioned
    stands alone. `lines` are those that were read."""
    uses = [(id, merge.line) for merge in synthesis.merges for id in merge.merges]
    last_line = len(lines)
    last_seen = {id: n for n, line in enumerate(lines, 1) for id in FINDING_ID.findall(line)}
    uses += ((id, last_seen.get(id, last_line)) for id, _ in synthesis.dropped)
    seen = set()
    for id, line in uses:
        if id not in inputs:
            faults.append(Fault(line, f"{id} is not among this task's inputs. Remove it."))
        elif id in seen:
            faults.append(Fault(line, f"{id} is used a second time. Keep it in one place only."))
        seen.add(id)
    unused = [finding for id, finding in inputs.items() if id not in seen]
    synthesis.merges += (Merge(f.title, "", merges=[f.id], listed=True) for f in unused if f.listed)
    if missing := [finding.id for finding in unused if not finding.listed]:
        message = f"Not used: {', '.join(missing)}. Put each in a Merges line or under ## Dropped."
        faults.append(Fault(last_line, message))
    dropped = dict(synthesis.dropped)
    for id in dict.fromkeys(FINDING_ID.findall(synthesis.answer)):
        if id not in inputs:
            faults.append(Fault(1, f"The answer names {id}, which is not among the inputs."))
        elif id in dropped:
            faults.append(
                Fault(1, f"The answer rests on {id}, which is dropped. Mend one of the two.")
            )
    for merge in synthesis.merges:
        members = [inputs[id] for id in merge.merges if id in inputs]
        if not merge.merges:
            faults.append(Fault(merge.line, "Add a `Merges:` line with the ids of its inputs."))
        elif members:
            _fill_defaults(merge, members, rules)
            faults += (Fault(merge.line, each) for each in _objections(merge, members, rules))
    refuse(faults)

    @cache
    def verified_text() -> str:
        quoted = (item.quote for finding in inputs.values() for item in finding.evidence)
        return "\n".join(
            [*quoted, *(rule.text for rule in (rules.lines.values() if rules else ()))]
        )

    def marked(prose: str) -> str:
        return quotes.mark_unverified(prose, lambda quote: quotes.occurs(quote, verified_text()))

    kept = {id: finding for id, finding in inputs.items() if id not in dropped}
    # With no findings there is nothing that an answer could rest on.
    synthesis.answer = marked(_naming_findings(synthesis.answer, kept)) if inputs else ""
    for merge in synthesis.merges:
        alone = inputs[merge.merges[0]].prose if len(merge.merges) == 1 else ""
        merge.prose = marked(_REFERENCES.sub("", merge.prose)) or alone
    return synthesis


def _naming_findings(answer: str, inputs: Mapping[str, Finding]) -> str:
    """A quote's reference means nothing to a reader, so the input that has the quote stands in."""

    def holder(reference: re.Match[str]) -> str:
        holders = (f.id for f in inputs.values() for e in f.evidence if e.reference == reference[0])
        return next(holders, "")

    return QUOTE_REFERENCE.sub(holder, answer).replace(" ()", "")


def _fill_defaults(merge: Merge, members: list[Finding], rules: Rules | None) -> None:
    _settle_kind(merge, members)
    _settle_proposal(merge, members)
    _settle_status(merge, members, rules)
    # A wrong lead is not worth paying for the whole synthesis again.
    references = {item.reference for member in members for item in member.counted}
    if rules is None or not (merge.lead in merge.merges or merge.lead in references):
        merge.lead = None


def _settle_kind(merge: Merge, members: list[Finding]) -> None:
    # A listed line says less of the whole than a finding that was written out.
    telling = [member for member in members if not member.listed] or members
    stated = merge.kind or Counter(member.kind for member in telling).most_common(1)[0][0]
    if not merge.kind and merge.proposal is None and any(member.skill for member in members):
        stated = kinds.CHORE
    counted = [(item, member) for member in members for item in member.counted]
    quoted = [item.kind or member.kind for item, member in counted]
    by_human = [item.kind or member.kind for item, member in counted if item.speaker == "human"]
    # In a correction, the words of others become context.
    is_correction = stated == kinds.CORRECTION and set(by_human) <= {kinds.CORRECTION}
    merge.kind = stated if is_correction else kinds.of_finding(stated, quoted)


def _settle_proposal(merge: Merge, members: list[Finding]) -> None:
    if merge.kind == kinds.CHORE and not merge.skill and merge.proposal != "":
        chore = next((member for member in members if member.skill), None)
        if chore:
            merge.skill, merge.proposal = chore.skill, merge.proposal or chore.proposal
    if merge.proposal is None:
        merge.proposal = next((m.proposal for m in members if m.proposal and not m.skill), None)
    merge.proposal = merge.proposal or None


def _settle_status(merge: Merge, members: list[Finding], rules: Rules | None) -> None:
    """A rule with no status says it already, and the finding has not occurred since."""
    if rules is None or merge.status in (None, "none"):
        merge.status = merge.rule = None
        return
    latest = max(item.time for member in members for item in member.counted)
    if merge.status == "exists":
        rule = rules.lines.get(merge.rule or "")
        merge.status = None if rule and rule.since > latest else "ignored"
    # With no label, it holds only if there is any line that it could mean.
    if merge.status in ("ignored", "remove") and not merge.rule:
        could_be = any(merge.status == "remove" or r.since <= latest for r in rules.lines.values())
        if not could_be:
            merge.status = "new" if merge.status == "ignored" else None
    if merge.status == "new":
        merge.status, merge.rule = "new" if merge.proposal else None, None


def _objections(merge: Merge, members: list[Finding], rules: Rules | None) -> Iterator[str]:
    counted = [item for member in members for item in member.counted]
    if merge.kind == kinds.CORRECTION and all(item.speaker != "human" for item in counted):
        yield "No input of this correction quotes the human. Change its Kind."
    if merge.status not in (None, "new", "ignored", "remove"):
        yield "The Status must be `new`, `exists L7` or `remove L7`, with the line's own label."
    elif rules and merge.rule:
        rule = rules.lines.get(merge.rule)
        if rule is None:
            yield f"No instruction has the label {merge.rule}. Name the right one, or say `new`."
        elif merge.status == "ignored" and all(item.time < rule.since for item in counted):
            yield (
                f"{merge.rule} was not ignored: every occurrence came before that line existed. "
                f"Write `Status: exists {merge.rule}`."
            )
