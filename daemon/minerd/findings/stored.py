"""Findings as a run folder holds them, and the digests of a synthesis's inputs."""

import hashlib
from collections.abc import Iterable, Mapping
from sys import intern
from typing import Any, Literal, NotRequired

import orjson
from typing_extensions import TypedDict

from minerd.base import disk
from minerd.findings.finding import Claim, Evidence, Finding, Merge, Skill, Synthesis
from minerd.findings.instruction_files import Rule, Rules


class StoredEvidence(TypedDict):
    quote: str
    context: bool
    speaker: Literal["human", "assistant", "tool", "harness"]
    time: int
    session_id: str
    source: str
    line: int
    cycle: int
    project: str
    task: str
    label: str
    before: str | None
    pasted: NotRequired[bool]
    kind: NotRequired[str]  # A counted quote that has none is of its finding's kind.


class StoredRule(TypedDict):
    path: str
    line: int
    text: str
    since: int


class StoredRules(TypedDict):
    lines: dict[str, StoredRule]
    left_out: int


class StoredSkill(TypedDict):
    name: str
    steps: list[str]


class StoredClaim(TypedDict):
    title: str
    kind: str
    prose: str
    proposal: str | None
    key: str | None
    skill: NotRequired[StoredSkill]
    listed: NotRequired[bool]


class StoredFinding(StoredClaim):
    id: str
    evidence: list[StoredEvidence]
    status: str | None
    rule: StoredRule | None


class StoredMerge(StoredClaim):
    merges: list[str]
    line: int
    status: str | None
    rule: str | None
    lead: NotRequired[str]


class StoredSynthesis(TypedDict):
    answer: str
    merges: list[StoredMerge]
    dropped: list[tuple[str, str]]


# A digest covers these fields, in this order. Runs hold such digests, so the lists never change,
# not even for a field that a stored type gains.
CLAIM_FIELDS = ("title", "kind", "prose", "proposal", "key")
EVIDENCE_FIELDS = (
    *("quote", "context", "speaker", "time", "session_id", "source"),
    *("line", "cycle", "project", "task", "label", "before"),
)
_RULE_FIELDS = ("path", "line", "text", "since")


def input_digests(findings: Iterable[StoredFinding], rules: StoredRules | None) -> dict[str, str]:
    # The findings are digested as one JSON list, a piece at a time, since a whole run's is large.
    listed = hashlib.sha256(b"[")
    for number, finding in enumerate(findings):
        fields = pick(finding, CLAIM_FIELDS) | {
            "id": finding["id"],
            "evidence": [pick(item, EVIDENCE_FIELDS) for item in finding["evidence"]],
            "status": finding["status"],
            "rule": finding["rule"] and pick(finding["rule"], _RULE_FIELDS),
        }
        listed.update(b"," * bool(number) + orjson.dumps(fields))
    listed.update(b"]")
    shown = rules and {
        "lines": {label: pick(rule, _RULE_FIELDS) for label, rule in rules["lines"].items()},
        "left_out": rules["left_out"],
    }
    return {"findings": listed.hexdigest(), "rules": disk.digest(orjson.dumps(shown))}


def pick(stored: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: stored[name] for name in names}


def store_finding(finding: Finding) -> StoredFinding:
    stored: StoredFinding = {
        "title": finding.title,
        "kind": finding.kind,
        "prose": finding.prose,
        "proposal": finding.proposal,
        "key": finding.key,
        "id": finding.id,
        "evidence": [_store_evidence(item, finding.kind) for item in finding.evidence],
        "status": finding.status,
        "rule": _store_rule(finding.rule) if finding.rule else None,
    }
    _add(stored, finding)
    return stored


def _add(stored: StoredClaim, claim: Claim) -> None:
    """The fields that are left out where they do not apply."""
    if claim.listed:
        stored["listed"] = True
    if claim.skill:
        stored["skill"] = {"name": claim.skill.name, "steps": claim.skill.steps}


def _load_skill(stored: StoredClaim) -> Skill | None:
    skill = stored.get("skill")
    return Skill(skill["name"], skill["steps"]) if skill else None


def quote_kind(item: StoredEvidence, finding_kind: str) -> str:
    return "" if item["context"] else item.get("kind", finding_kind)


def load_finding(stored: StoredFinding) -> Finding:
    """Keeps one copy of the long texts that thousands of findings have in common."""
    return Finding(
        title=stored["title"],
        kind=stored["kind"],
        prose=intern(stored["prose"]),
        proposal=stored["proposal"] and intern(stored["proposal"]),
        key=stored["key"],
        id=stored["id"],
        evidence=[_load_evidence(item, stored["kind"]) for item in stored["evidence"]],
        status=stored["status"],
        rule=_load_rule(stored["rule"]) if stored["rule"] else None,
        skill=_load_skill(stored),
        listed=stored.get("listed", False),
    )


def _store_evidence(item: Evidence, finding_kind: str) -> StoredEvidence:
    stored: StoredEvidence = {
        "quote": item.quote,
        "context": item.context,
        "speaker": item.speaker,
        "time": item.time,
        "session_id": item.session_id,
        "source": item.source,
        "line": item.line,
        "cycle": item.cycle,
        "project": item.project,
        "task": item.task,
        "label": item.label,
        "before": item.before,
    }
    if item.pasted:
        stored["pasted"] = True
    if item.kind not in ("", finding_kind):
        stored["kind"] = item.kind
    return stored


def _load_evidence(stored: StoredEvidence, finding_kind: str) -> Evidence:
    return Evidence(
        quote=stored["quote"],
        context=stored["context"],
        speaker=stored["speaker"],
        time=stored["time"],
        session_id=intern(stored["session_id"]),
        source=intern(stored["source"]),
        line=stored["line"],
        cycle=stored["cycle"],
        project=intern(stored["project"]),
        task=intern(stored["task"]),
        label=intern(stored["label"]),
        before=stored["before"],
        pasted=stored.get("pasted", False),
        kind=intern(quote_kind(stored, finding_kind)),
    )


def _store_rule(rule: Rule) -> StoredRule:
    return {"path": rule.path, "line": rule.line, "text": rule.text, "since": rule.since}


def _load_rule(stored: StoredRule) -> Rule:
    return Rule(
        path=stored["path"], line=stored["line"], text=stored["text"], since=stored["since"]
    )


def store_rules(rules: Rules) -> StoredRules:
    lines = {label: _store_rule(rule) for label, rule in rules.lines.items()}
    return {"lines": lines, "left_out": rules.left_out}


def load_rules(stored: StoredRules) -> Rules:
    lines = {label: _load_rule(rule) for label, rule in stored["lines"].items()}
    return Rules(lines=lines, left_out=stored["left_out"])


def store_synthesis(synthesis: Synthesis) -> StoredSynthesis:
    merges = list(map(_store_merge, synthesis.merges))
    return {"answer": synthesis.answer, "merges": merges, "dropped": synthesis.dropped}


def _store_merge(merge: Merge) -> StoredMerge:
    stored: StoredMerge = {
        "title": merge.title,
        "kind": merge.kind,
        "prose": merge.prose,
        "proposal": merge.proposal,
        "key": merge.key,
        "merges": merge.merges,
        "line": merge.line,
        "status": merge.status,
        "rule": merge.rule,
    }
    _add(stored, merge)
    if merge.lead:
        stored["lead"] = merge.lead
    return stored


def load_synthesis(stored: StoredSynthesis) -> Synthesis:
    merges = [
        Merge(
            title=merge["title"],
            kind=merge["kind"],
            prose=merge["prose"],
            proposal=merge["proposal"],
            key=merge["key"],
            merges=merge["merges"],
            line=merge["line"],
            status=merge["status"],
            rule=merge["rule"],
            lead=merge.get("lead"),
            skill=_load_skill(merge),
            listed=merge.get("listed", False),
        )
        for merge in stored["merges"]
    ]
    return Synthesis(answer=stored["answer"], merges=merges, dropped=stored["dropped"])
