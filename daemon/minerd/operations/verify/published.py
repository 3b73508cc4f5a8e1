"""Checks `findings.json` against the accepted outputs. Its order is the run's own record."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, tzinfo

from minerd.base.timeframe import day, zone
from minerd.findings.sections import FINDING_ID
from minerd.findings.stored import CLAIM_FIELDS, StoredEvidence, StoredFinding, pick
from minerd.followup.lineage import EARLIER
from minerd.followup.stored import EARLIER_FILE
from minerd.operations.verify.audit import Audit
from minerd.operations.verify.outputs import RecordedOutcome
from minerd.publish.findings_file import FINDINGS, read_findings
from minerd.publish.stored import (
    FINDINGS_FILE,
    PUBLISHED_FINDING,
    StoredFindingsFile,
    StoredPublishedFinding,
    StoredQuote,
)
from minerd.runs.stored import StoredRun

_SAME_IN_BOTH = (
    "quote",
    "context",
    "speaker",
    "source",
    "line",
    "cycle",
    "project",
    "task",
    "label",
    "before",
)


def check_published(audit: Audit, run: StoredRun, outcome: RecordedOutcome) -> None:
    assert run["coverage"] is not None
    where = zone(run["coverage"]["timeframe"]["timeZone"])
    ids, findings_agree = [], True
    followed: set[str] = set()  # The findings of the earlier run that these follow.
    try:
        head, findings = read_findings(audit.folder, run["digests"][FINDINGS])
        head = FINDINGS_FILE.named_fields(head)
        for published in map(PUBLISHED_FINDING.named_fields, findings):
            ids.append(published["id"])
            followed.update(published.get("earlierIds", ()))
            recorded = outcome.findings.get(published["id"])
            findings_agree &= recorded is not None and _agrees(published, recorded, where)
    except (ValueError, KeyError, TypeError):
        audit.problems.append(f"{FINDINGS} is not a list of findings.")
        return
    dropped = [(each["id"], each["title"], each["reason"]) for each in head["dropped"]]
    agreement = {
        "runId": head["runId"] == run["runId"],
        "goal": head["goal"] == run["goal"],
        "analyst": head["analyst"] == run["analyst"],
        "answer": _is_same_answer(head["answer"], outcome),
        "findings": findings_agree and sorted(ids) == sorted(outcome.findings),
        "dropped": sorted(dropped)
        == sorted((f["id"], f["title"], why) for f, why in outcome.dropped),
        "unsynthesised": sorted(head["unsynthesised"]) == sorted(outcome.unsynthesised),
        "earlier": _accounts_for_earlier(audit, run, head, followed),
        "coverage": head["coverage"] == run["coverage"],
        "cut": all(head["cut"].get(name) == total for name, total in (run["cut"] or {}).items()),
    }
    for part, holds in agreement.items():
        problem = f"`{part}` in {FINDINGS} is not what run.json and the accepted outputs give."
        audit.expect(holds, problem)


def _agrees(published: StoredPublishedFinding, recorded: StoredFinding, where: tzinfo) -> bool:
    counted = [item for item in recorded["evidence"] if not item["context"]]
    if not counted:
        return False
    times, rule = [item["time"] for item in counted], recorded["rule"]
    expected = pick(recorded, (*CLAIM_FIELDS, "status")) | {
        "sessions": len({item["source"] for item in counted}),
        "occurrences": _occurrences(counted),
        "firstDate": day(min(times), where),
        "lastDate": day(max(times), where),
        "rule": rule
        and pick(rule, ("path", "line", "text"))
        | {
            "since": day(rule["since"], where),
            "occurrencesSince": _occurrences(e for e in counted if e["time"] >= rule["since"]),
        },
    }
    quotes = Counter(map(_published_quote, published["evidence"]))
    same_quotes = quotes == Counter(map(_recorded_quote, recorded["evidence"]))
    return same_quotes and pick(published, expected) == expected


def _occurrences(evidence: Iterable[StoredEvidence]) -> int:
    return len({(item["source"], item["cycle"]) for item in evidence})


def _published_quote(item: StoredQuote) -> tuple[object, ...]:
    time = round(datetime.fromisoformat(item["timestamp"]).timestamp() * 1000)
    return time, item["sessionId"], *pick(item, _SAME_IN_BOTH).values()


def _recorded_quote(item: StoredEvidence) -> tuple[object, ...]:
    return item["time"], item["session_id"], *pick(item, _SAME_IN_BOTH).values()


def _is_same_answer(published: str, outcome: RecordedOutcome) -> bool:
    """The published answer names what the inputs were merged into, and each of those once."""

    def words(answer: str) -> list[str]:
        return FINDING_ID.sub(" ", answer).replace(",", " ").replace(";", " ").split()

    named = {outcome.became.get(id, id) for id in FINDING_ID.findall(outcome.answer)}
    return words(published) == words(outcome.answer) and set(FINDING_ID.findall(published)) == named


def _accounts_for_earlier(
    audit: Audit, run: StoredRun, head: StoredFindingsFile, followed: set[str]
) -> bool:
    """Each finding of the earlier run is either followed or lapsed."""
    published = head.get("earlier")
    earlier = EARLIER_FILE.read(audit.folder / EARLIER) if EARLIER in run["digests"] else None
    if not earlier or not published:
        return not (earlier or published or followed)
    known = {finding["id"]: dict(finding) for finding in earlier["findings"]}
    lapsed = {finding["id"]: dict(finding) for finding in published["lapsed"]}
    return (
        (published["runId"], published["lastDate"]) == (earlier["runId"], earlier["lastDate"])
        and sorted([*followed, *lapsed]) == sorted(known)
        and all(finding.items() <= known[id].items() for id, finding in lapsed.items())
    )
