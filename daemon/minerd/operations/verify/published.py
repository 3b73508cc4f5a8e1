"""Checks `findings.json` against the accepted outputs. An order that code gave is the run's own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo

from minerd.base.timeframe import day, zone
from minerd.catalog.projects.paths import joined
from minerd.cut.finished import Cut
from minerd.findings.kinds import count_occurrences
from minerd.findings.sections import FINDING_ID
from minerd.findings.stored import CLAIM_FIELDS, StoredEvidence, StoredFinding, pick, quote_kind
from minerd.harnesses.table import HARNESSES
from minerd.operations.verify.audit import Audit
from minerd.operations.verify.earlier import accounts_for_earlier
from minerd.operations.verify.rounds import RecordedOutcome
from minerd.publish.findings_file import FINDINGS, read_findings
from minerd.publish.stored import (
    FINDINGS_FILE,
    PUBLISHED_FINDING,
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


def check_published(audit: Audit, run: StoredRun, cut: Cut, outcome: RecordedOutcome) -> None:
    assert run["coverage"] is not None
    where = zone(run["coverage"]["timeframe"]["timeZone"])
    ids, findings_agree = [], True
    one_offs: set[str] = set()
    corrections: set[tuple[str, int]] = set()  # Those that findings of that kind cite.
    is_recent = outcome.revision > 1  # An older run's findings need not have the later fields.
    followed: set[str] = set()  # The findings of the earlier run that these follow.
    try:
        head, findings = read_findings(audit.folder, run["digests"][FINDINGS])
        head = FINDINGS_FILE.named_fields(head)
        for published in map(PUBLISHED_FINDING.named_fields, findings):
            if published["kind"] == "correction":
                corrections.update(
                    (e["source"], e["line"]) for e in published["evidence"] if not e["context"]
                )
            if "partOf" in published:
                findings_agree &= _is_part(published, outcome, where)
                continue
            ids.append(published["id"])
            if published["occurrences"] == 1 and not published.get("featured"):
                one_offs.add(published["id"])
            followed.update(published.get("earlierIds", ()))
            recorded = outcome.findings.get(published["id"])
            findings_agree &= recorded is not None and _agrees(published, recorded, where)
            if findings_agree and (is_recent or "kinds" in published):
                findings_agree = _additions_agree(published, outcome)
    except (ValueError, KeyError, TypeError):
        audit.problems.append(f"{FINDINGS} is not a list of findings.")
        return
    dropped = [(each["id"], each["title"], each["reason"]) for each in head["dropped"]]
    proposals = {finding["id"]: finding["proposal"] for finding, _ in outcome.dropped}
    if is_recent:
        findings_agree &= corrections >= _corrections(outcome.findings.values())
    agreement = {
        "runId": head["runId"] == run["runId"],
        "goal": head["goal"] == run["goal"],
        "analyst": head["analyst"] == run["analyst"],
        "answer": _is_same_answer(head["answer"], outcome),
        "findings": findings_agree
        and sorted(ids) == sorted(outcome.findings)
        and _is_in_order(ids, one_offs, outcome),
        "dropped": sorted(dropped)
        == sorted((f["id"], f["title"], why) for f, why in outcome.dropped)
        and (not is_recent or proposals == {d["id"]: d.get("proposal") for d in head["dropped"]}),
        "unsynthesised": sorted(head["unsynthesised"]) == sorted(outcome.unsynthesised),
        "earlier": accounts_for_earlier(audit, run, cut, head.get("earlier"), followed),
        # The first release wrote no `matching`, and either file may have been rewritten since.
        "coverage": {"matching": None, **head["coverage"]}
        == {"matching": None, **(run["coverage"] or {})},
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


def _additions_agree(published: StoredPublishedFinding, outcome: RecordedOutcome) -> bool:
    id, evidence = published["id"], published["evidence"]
    recorded = outcome.findings[id]
    counted = [
        (e, quote_kind(e, recorded["kind"])) for e in recorded["evidence"] if not e["context"]
    ]
    projects = sorted({item["project"] for item, _ in counted})
    leads = [(f"{e['task']}/{e['label']}", e["context"]) for e in evidence if e.get("lead")]
    may_be_featured = recorded["proposal"] or id in map(
        outcome.became.get, FINDING_ID.findall(outcome.answer)
    )
    return (
        published.get("kinds")
        == count_occurrences(((e["source"], e["cycle"]), kind) for e, kind in counted)
        and Counter((_published_quote(e), e["kind"]) for e in evidence if "kind" in e)
        == Counter((_recorded_quote(e), kind) for e, kind in counted)
        and published.get("projects") == projects
        and published.get("skill") == recorded.get("skill")
        and published.get("otherProposals", []) == outcome.other_proposals.get(id, [])
        and leads == ([(outcome.leads[id], False)] if id in outcome.leads else [])
        and bool(may_be_featured or not published.get("featured"))
        and all(_may_hold_rule(file, projects) for file in published.get("files", ()))
    )


def _may_hold_rule(file: str, projects: Sequence[str]) -> bool:
    """Which files existed, and where the user's own are, is not in the folder."""
    if len(projects) == 1 and projects[0]:
        return file in (joined(projects[0], n) for h in HARNESSES for n in h.project_instructions)
    return any(file.endswith(f"/{name}") for h in HARNESSES for name in h.user_instructions)


def _is_part(published: StoredPublishedFinding, outcome: RecordedOutcome, where: tzinfo) -> bool:
    """It has one correction of the finding that it names, that finding's title, and no more."""
    whole = outcome.findings[published["partOf"]]
    quotes = list(map(_published_quote, published["evidence"]))
    own = [
        e
        for e in whole["evidence"]
        if [_recorded_quote(e)] == quotes and quote_kind(e, whole["kind"]) == "correction"
    ]
    alone: StoredFinding = {
        "title": whole["title"],
        "kind": "correction",
        "prose": "",
        "proposal": None,
        "key": None,
        "id": published["id"],
        "evidence": own[:1],
        "status": None,
        "rule": None,
    }
    return (
        published["id"].startswith(f"{whole['id']}/C")
        and _agrees(published, alone, where)
        and _additions_agree(published, RecordedOutcome({alone["id"]: alone}))
    )


def _corrections(findings: Iterable[StoredFinding]) -> set[tuple[str, int]]:
    return {
        (e["source"], e["line"])
        for f in findings
        for e in f["evidence"]
        if quote_kind(e, f["kind"]) == "correction"
    }


def _is_in_order(ids: Sequence[str], one_offs: set[str], outcome: RecordedOutcome) -> bool:
    """The one-offs come last. In either part, those that the last round ordered are first."""
    if outcome.order is None:
        return True
    places = {id: place for place, id in enumerate(outcome.order)}
    return list(ids) == sorted(ids, key=lambda id: (id in one_offs, places.get(id, len(places))))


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
