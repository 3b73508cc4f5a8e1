"""What the human's own words show: corrections, interruptions and repeated instructions."""

from collections.abc import Sequence
from itertools import pairwise

from minerd.analysts.signals.human import corrections, instructions, interruptions
from minerd.analysts.signals.human.turns import split_turns
from minerd.cut.passage import Passage
from minerd.findings.finding import Draft, Finding, Synthesis

__all__ = ["KINDS", "detect", "merge"]

KINDS = frozenset({corrections.KIND, interruptions.KIND, instructions.KIND})


def detect(passages: Sequence[Passage]) -> list[Draft]:
    """One draft for each occurrence in consecutive passages of one session."""
    turns = split_turns(passages)
    drafts: list[Draft | None] = []
    correction = None
    for previous, turn in pairwise(turns):
        correction = corrections.find_correction(previous, turn, after_correction=bool(correction))
        drafts.append(interruptions.draft_interruption(previous, turn, correction))
        if correction:
            drafts.append(corrections.draft_correction(previous, turn, correction))
        drafts.extend(instructions.draft_instructions(previous, turn))
    drafts.append(interruptions.draft_interruption(turns[-1], None, None))
    return [draft for draft in drafts if draft]


def merge(findings: Sequence[Finding]) -> Synthesis:
    """Groups a whole run's findings of `KINDS`. Each id is merged or dropped exactly once."""

    def of_kind(kind: str) -> list[Finding]:
        return [finding for finding in findings if finding.kind == kind]

    repeated = instructions.merge_instructions(of_kind(instructions.KIND))
    return Synthesis(
        merges=[
            *corrections.merge_corrections(of_kind(corrections.KIND)),
            *interruptions.merge_interruptions(of_kind(interruptions.KIND)),
            *repeated.merges,
        ],
        dropped=repeated.dropped,
    )
