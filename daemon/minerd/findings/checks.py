"""The checks that every analysis must pass. A refusal says how to mend each fault."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from minerd.cut.passage import Passage
from minerd.cut.text import shorten
from minerd.findings import kinds, quotes
from minerd.findings.faults import MOST_FAULTS, Fault, refuse
from minerd.findings.finding import Citation, Draft, Evidence, Finding
from minerd.findings.markdown import read_analysis

_BEFORE_CHARACTERS = 200


class Snippet:
    """One task's passages, by label."""

    def __init__(self, task_id: str, passages: Sequence[Passage] | Mapping[str, Passage]) -> None:
        self.task_id = task_id
        self._passages = (
            passages if isinstance(passages, Mapping) else {each.label: each for each in passages}
        )

    def evidence(self, citation: Citation, kind: str) -> Evidence | str:
        """The verified quote, or what is wrong with the citation."""
        label, kind = citation.label, citation.kind or kind
        if (passage := self._passages.get(label)) is None:
            *_, last = self._passages
            return f"There is no {label}; labels run from E1 to {last}.{self._elsewhere(citation)}"
        if not citation.quote.strip():
            return f"The quote is empty. Copy the words from {label}."
        quote = quotes.locate(citation.quote, passage.text)
        if quote is None:
            near = f' The nearest text there is: "{quotes.nearest(citation.quote, passage.text)}"'
            return f"The quote is not in {label}.{self._elsewhere(citation) or near}"
        if not quotes.is_long_enough(quote, passage.text):
            return f"Quote a whole sentence of {label}, or at least {quotes.SHORTEST} characters."
        needs_human = not citation.context and (
            kind == kinds.CORRECTION or citation.kind == kinds.STANDING_ORDER
        )
        named = kind.replace("-", " ")
        if needs_human and passage.speaker != "human":
            return (
                f"{label} is the {passage.speaker}'s, and a {named} counts only the human's "
                "words. Add (context) after this quote, or change the Kind."
            )
        pasted = bool(passage.pasted) and not quotes.locate(quote, passage.typed)
        if needs_human and pasted and citation.kind:
            kind = kinds.REQUEST  # The human passed it on. A refusal would cost a whole new call.
        elif needs_human and pasted:
            return (
                f"These words were pasted into {label}, and a {named} counts only the human's "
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
            pasted=pasted,
            kind="" if citation.context else kind,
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
    refuse(faults)
    return findings


def _finding(draft: Draft, id: str, snippet: Snippet, faults: list[Fault]) -> Finding:
    if not draft.kind and not all(each.kind or each.context for each in draft.citations):
        message = "End each quote with (correction), (standing order) or (request)"
        other = (
            "." if draft.listed else ", or add a line such as `Kind: tool-failure` below the title."
        )
        faults.append(Fault(draft.line, message + other))
    if all(citation.context for citation in draft.citations):
        message = 'This finding needs a citation that is not (context): - [E1] "exact words"'
        faults.append(Fault(draft.line, message))
    prose = quotes.mark_unverified(draft.prose, lambda quote: quotes.occurs(quote, snippet.text))
    finding = Finding(draft.title, draft.kind, prose, draft.proposal, draft.key, id)
    finding.skill, finding.listed = draft.skill, draft.listed
    for citation in draft.citations:
        if len(faults) > MOST_FAULTS:  # Explaining a fault costs a search of the snippet.
            break
        checked = snippet.evidence(citation, draft.kind)
        if isinstance(checked, str):
            faults.append(Fault(citation.line, checked))
        else:
            finding.evidence.append(checked)
    finding.kind = kinds.of_finding(draft.kind, [item.kind for item in finding.counted])
    return finding
