"""The signal for mistakes that the harness catches and the agent mends by itself."""

from collections.abc import Sequence
from itertools import chain

from minerd.analysts.signals.failures.hits import Hit, drafts_of
from minerd.analysts.signals.failures.keys import read_key
from minerd.analysts.signals.failures.merging import merge_by_key
from minerd.analysts.signals.session import SessionPart
from minerd.findings.finding import Claim, Draft, Finding, Synthesis
from minerd.findings.kinds import SELF_CORRECTED

KIND = SELF_CORRECTED

# A title is a plural noun, since the titles are joined into one line. The first problem is the key.
_PROBLEMS = {
    "stale edits": ("edit-not-found",),
    "ambiguous edits": ("edit-not-unique",),
    "malformed edits": ("edit-malformed", "edit-no-change", "edit-overlap"),
    "unread files": ("edit-unread",),
    "guessed paths": ("missing-path", "is-a-directory", "git-unknown-name"),
    "oversized reads": ("read-too-large", "read-past-end"),
    "bad arguments": ("invalid-arguments", "unknown-tool", "bad-pattern", "shell-syntax"),
}
_CLAIMS = {
    problem: Claim(title, KIND, key=problems[0])
    for title, problems in _PROBLEMS.items()
    for problem in problems
}


def of(failure: Claim) -> Claim | None:
    return _CLAIMS.get(read_key(failure).problem)


def detect(session: SessionPart) -> list[Draft]:
    return drafts_of(
        Hit(claim, call.passage, failure.quote or call.quote)
        for call, failure in chain(*session.cycles)
        if failure and (claim := of(failure.claim))
    )


def group(findings: Sequence[Finding]) -> Synthesis:
    return merge_by_key(findings)
