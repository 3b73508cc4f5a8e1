"""The checks that every analyst's output must pass. A refusal says how to mend each fault."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cache, cached_property

from minerd.cut.passage import Passage
from minerd.cut.text import shorten
from minerd.findings import quotes
from minerd.findings.finding import Citation, Draft, Evidence, Finding, Merge, Synthesis
from minerd.findings.instruction_files import Rules
from minerd.findings.markdown import Fault, read_analysis, read_synthesis
from minerd.findings.sections import FINDING_ID
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import OutputRefused

_FAULTS_LISTED = 40
_BEFORE_CHARACTERS = 200


class Snippet:
    """One task's passages, by label."""

    def __init__(self, task_id: str, passages: Sequence[Passage]) -> None:
        self.task_id = task_id
        self._passages = {passage.label: passage for passage in passages}

    def evidence(self, citation: Citation, kind: str) -> Evidence | str:
        """The verified quote, or what is wrong with the citation."""
        label = citation.label
        if label not in self._passages:
            last = next(reversed(self._passages))
            return f"There is no {label}; labels run from E1 to {last}.{self._elsewhere(citation)}"
        passage = self._passages[label]
        if not citation.quote.strip():
            return f"The quote is empty. Copy the words from {label}."
        quote = quotes.locate(citation.quote, passage.text)
        if quote is None:
            near = f' The nearest text there is: "{quotes.nearest(citation.quote, passage.text)}"'
            return f"The quote is not in {label}.{self._elsewhere(citation) or near}"
        if not quotes.is_long_enough(quote, passage.text):
            return f"Quote a whole sentence of {label}, or at least {quotes.SHORTEST} characters."
        if kind == "correction" and not citation.context and passage.speaker != "human":
            return (
                f"{label} is the {passage.speaker}'s, and a correction counts only the human's "
                "words. Add (context) after this quote, or change the Kind."
            )
        pasted = bool(passage.pasted) and not quotes.locate(quote, passage.typed)
        if kind == "correction" and not citation.context and pasted:
            return (
                f"These words were pasted into {label}, and a correction counts only the human's "
                "own. Quote what the human typed, add (context), or change the Kind."
            )
        session = passage.session
        return Evidence(
            quote,
            citation.context,
            passage.speaker,
            passage.time,
            session.session_id,
            session.source,
            passage.line,
            passage.cycle,
            session.project,
            self.task_id,
            label,
            _first_line(passage) if passage.kind == "call" else passage.before,
            pasted,
        )

    @cached_property
    def text(self) -> str:
        return "\n".join(passage.text for passage in self._passages.values())

    def _elsewhere(self, citation: Citation) -> str:
        holders = (
            p.label for p in self._passages.values() if quotes.locate(citation.quote, p.text)
        )
        return f" These words are in {holder}." if (holder := next(holders, None)) else ""


def _first_line(call: Passage) -> str:
    return shorten(call.text.partition("\n")[0], _BEFORE_CHARACTERS)


def check_analysis(text: str, snippet: Snippet) -> list[Finding]:
    drafts, faults = read_analysis(text)
    return check_drafts(drafts, snippet, faults)


def check_drafts(drafts: Sequence[Draft], snippet: Snippet, faults: list[Fault]) -> list[Finding]:
    """`faults` are those that were found in reading the drafts."""
    findings = [
        _finding(draft, f"{snippet.task_id}/F{number}", snippet, faults)
        for number, draft in enumerate(drafts, 1)
    ]
    _refuse(faults)
    return findings


def _finding(draft: Draft, id: str, snippet: Snippet, faults: list[Fault]) -> Finding:
    if not draft.kind:
        faults.append(Fault(draft.line, "Add a line such as `Kind: correction` below the title."))
    if all(citation.context for citation in draft.citations):
        message = 'This finding needs a citation that is not (context): - [E1] "exact words"'
        faults.append(Fault(draft.line, message))
    prose = quotes.mark_unverified(draft.prose, lambda quote: quotes.occurs(quote, snippet.text))
    finding = Finding(draft.title, draft.kind, prose, draft.proposal, draft.key, id)
    for citation in draft.citations:
        if len(faults) > _FAULTS_LISTED:  # Explaining a fault costs a search of the snippet.
            break
        checked = snippet.evidence(citation, draft.kind)
        if isinstance(checked, str):
            faults.append(Fault(citation.line, checked))
        else:
            finding.evidence.append(checked)
    return finding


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
    """Each input must be merged or dropped exactly once. `lines` are those that were read."""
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
    if missing := [id for id in inputs if id not in seen]:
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
    _refuse(faults)

    @cache
    def verified_text() -> str:
        quoted = (item.quote for finding in inputs.values() for item in finding.evidence)
        return "\n".join(
            [*quoted, *(rule.text for rule in (rules.lines.values() if rules else ()))]
        )

    def marked(prose: str) -> str:
        return quotes.mark_unverified(prose, lambda quote: quotes.occurs(quote, verified_text()))

    # With no findings there is nothing that an answer could rest on.
    synthesis.answer = marked(synthesis.answer) if inputs else ""
    for merge in synthesis.merges:
        alone = inputs[merge.merges[0]].prose if len(merge.merges) == 1 else ""
        merge.prose = marked(merge.prose) or alone
    return synthesis


def _fill_defaults(merge: Merge, members: list[Finding], rules: Rules | None) -> None:
    merge.kind = merge.kind or Counter(member.kind for member in members).most_common(1)[0][0]
    if merge.proposal is None:
        merge.proposal = next((member.proposal for member in members if member.proposal), None)
    merge.proposal = merge.proposal or None
    if rules and merge.status in ("ignored", "remove") and not merge.rule:
        # With no label, it holds only if there is any line that it could mean.
        latest = max(item.time for member in members for item in member.counted)
        if not any(merge.status == "remove" or r.since <= latest for r in rules.lines.values()):
            merge.status = "new" if merge.status == "ignored" else None
    if (
        rules is None
        or merge.status in (None, "none")
        or (merge.status == "new" and not merge.proposal)
    ):
        merge.status = None
    if merge.status in (None, "new"):
        merge.rule = None


def _objections(merge: Merge, members: list[Finding], rules: Rules | None) -> Iterator[str]:
    counted = [item for member in members for item in member.counted]
    if merge.kind == "correction" and all(item.speaker != "human" for item in counted):
        yield "No input of this correction quotes the human. Change its Kind."
    if merge.status not in (None, "new", "ignored", "remove"):
        yield "The Status must be `new`, `ignored L7` or `remove L7`, with the line's own label."
    elif rules and merge.rule:
        rule = rules.lines.get(merge.rule)
        if rule is None:
            yield f"No instruction has the label {merge.rule}. Name the right one, or say `new`."
        elif merge.status == "ignored" and all(item.time < rule.since for item in counted):
            yield (
                f"{merge.rule} was not ignored: every occurrence came before that line existed. "
                "Write `Proposal: none` and no Status."
            )


def _refuse(faults: list[Fault]) -> None:
    if not faults:
        return
    listed = sorted(faults, key=lambda fault: fault.line)[:_FAULTS_LISTED]
    lines = [
        f"The output has {'at least ' * (len(faults) > len(listed))}{plural(len(listed), 'fault')}:"
    ]
    lines += (f"- line {fault.line}: {fault.message}" for fault in listed)
    raise OutputRefused("\n".join(lines), faults=[asdict(fault) for fault in listed])
