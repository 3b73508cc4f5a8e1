"""The signal for calls that keep failing for one cause, with the fix that was seen to work."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from minerd.analysts.signals.failures.causes import KIND as KIND
from minerd.analysts.signals.failures.fixes.fix import read_key, write_key
from minerd.analysts.signals.failures.fixes.search import fixes_after
from minerd.analysts.signals.failures.fixes.votes import best_fix
from minerd.analysts.signals.failures.hits import TOO_RARE, Hit, drafts_of, sessions_of
from minerd.analysts.signals.failures.project_checks import FAULTS
from minerd.analysts.signals.failures.shell_causes import OBSTACLES, OTHER_ERROR, SHELL_CAUSES
from minerd.analysts.signals.failures.tool_causes import MISSING_FILE, TOOL_CAUSES
from minerd.analysts.signals.grouping import grouped, merged_as
from minerd.analysts.signals.session import SessionPart
from minerd.findings.finding import Citation, Claim, Draft, Finding, Synthesis

# A long history has any number of these, and a reader can act on few.
_MOST_WITHOUT_A_FIX = 5
_SEEN_TO_WORK = "The agent found the same fix in more than one session, and it worked."
_CROWDED_OUT = "no fix was seen to work, and other failures are more widespread"

_CAUSES = (*OBSTACLES, *SHELL_CAUSES, *TOOL_CAUSES, *FAULTS, MISSING_FILE, OTHER_ERROR)
_SESSIONS_NEEDED = {cause.key: cause.sessions for cause in _CAUSES}
_OF_ONE_PROJECT = {cause.key for cause in _CAUSES if cause.subjects[:1] == ("project",)}
_FAULT_KEYS = {cause.key for cause in FAULTS}


def detect(session: SessionPart) -> list[Draft]:
    """No draft has a proposal, since it takes a second session to make one."""
    return drafts_of(_hits(session))


def _hits(session: SessionPart) -> Iterator[Hit]:
    for at, (call, failure) in enumerate(session.calls):
        if not failure or not failure.cause.title:
            continue
        fixes = fixes_after(session.calls, at, failure)
        # A refused option counts towards a fix from another session. Other slips are too unlike.
        if fixes or failure.cause.sessions or (failure.cause.slip and failure.name):
            claim = failure.claim
            shown = {each.passage.label: each.quote for each in fixes.values()}
            context = tuple(Citation(label, quote, context=True) for label, quote in shown.items())
            key = write_key(claim.key or "", fixes)
            yield Hit(replace(claim, key=key), call.passage, failure.quote, context)


def group(findings: Sequence[Finding]) -> Synthesis:
    synthesis = Synthesis()
    unfixed: list[tuple[Claim, list[Finding]]] = []
    for alike in grouped(findings, problem_of).values():
        claim = _commonest_claim(alike)
        needed = _SESSIONS_NEEDED.get((claim.key or "").partition(":")[0])
        if voted := best_fix(alike):
            claim.proposal, claim.prose = voted.rule, _SEEN_TO_WORK
            synthesis.merges.append(merged_as(claim, alike))
        elif needed and len(sessions_of(alike)) >= needed:
            unfixed.append((claim, alike))
        else:
            synthesis.dropped += ((finding.id, TOO_RARE) for finding in alike)
    unfixed.sort(key=lambda each: -len(sessions_of(each[1])))
    synthesis.merges += (merged_as(*each) for each in unfixed[:_MOST_WITHOUT_A_FIX])
    for _, alike in unfixed[_MOST_WITHOUT_A_FIX:]:
        synthesis.dropped += ((finding.id, _CROWDED_OUT) for finding in alike)
    return synthesis


def problem_of(finding: Claim) -> str:
    """A project's type errors are one problem, whichever command brings them to light."""
    key, _ = read_key(finding)
    parts = key.split(":")
    return ":".join(parts[:2]) if parts[0] in _FAULT_KEYS else key


def with_project_renamed(key: str, names: Mapping[str, str]) -> str:
    cause, *subjects = key.split(":")
    if cause in _OF_ONE_PROJECT and subjects:
        subjects[0] = names.get(subjects[0], subjects[0])
    return ":".join([cause, *subjects])


def _commonest_claim(findings: Sequence[Finding]) -> Claim:
    by_key = grouped(findings, lambda finding: read_key(finding)[0])
    key = max(by_key, key=lambda key: sum(finding.occurrences for finding in by_key[key]))
    return Claim(by_key[key][0].title, KIND, key=key)
