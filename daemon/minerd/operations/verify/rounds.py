"""Checks each round of synthesis against its records, and works out what they come to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from minerd.cut.finished import Cut, CutTask
from minerd.findings.stored import (
    EVIDENCE_FIELDS,
    StoredEvidence,
    StoredFinding,
    StoredMerge,
    input_digests,
    pick,
    quote_kind,
)
from minerd.operations.verify.audit import Audit
from minerd.operations.verify.outputs import (
    accepted_record,
    accepted_text,
    expect_same,
    has_claims,
    has_words,
)
from minerd.tasks.outputs import RECORD, Output
from minerd.tasks.rounds import stored_failures_round, stored_rounds
from minerd.tasks.stored import ACCEPTED, StoredAccepted, StoredRound
from minerd_protocol.errors import RunDamaged


@dataclass
class RecordedOutcome:
    """What the records of a run's outputs come to, after some of its rounds."""

    findings: dict[str, StoredFinding]
    dropped: list[tuple[StoredFinding, str]] = field(default_factory=list)
    unsynthesised: list[str] = field(default_factory=list)
    answer: str = ""  # It names the last round's inputs.
    became: dict[str, str] = field(default_factory=dict)  # The finding that each of those is in.
    leads: dict[str, str] = field(default_factory=dict)  # By finding, its lead's task and label.
    other_proposals: dict[str, list[str]] = field(default_factory=dict)
    order: list[str] | None = None  # The last round's. Older runs have none.
    revision: int = 1  # That of the last synthesis.


def check_rounds(audit: Audit, cut: Cut) -> RecordedOutcome | None:
    """None unless every round that was planned is finished and sound."""
    rounds = list(stored_rounds(audit.folder))
    is_final = bool(rounds and rounds[-1]["final"])
    audit.expect(is_final or not audit.completed, "The last round is missing.")
    outcome = _after_rounds(audit, cut.tasks, rounds) if rounds else None
    if outcome and (planned := stored_failures_round(audit.folder)):
        if (failures := _after_rounds(audit, cut.wide_tasks, [planned])) is None:
            return None
        outcome.findings |= failures.findings
        outcome.dropped += failures.dropped
    return outcome


def _after_rounds(
    audit: Audit, tasks: Sequence[CutTask], rounds: Sequence[StoredRound]
) -> RecordedOutcome | None:
    outcome = RecordedOutcome({})
    for output in (Output(audit.folder, task.id) for task in tasks):
        if (accepted := ACCEPTED.read(output.folder / RECORD)) is None:
            raise output.missing_record()
        outcome.findings.update((finding["id"], finding) for finding in accepted["findings"])
    for planned in rounds:
        given = [id for ids in planned["tasks"].values() for id in ids] + planned["unsynthesised"]
        if sorted(given) != sorted(outcome.findings):
            raise RunDamaged(f"Round {planned['number']} was not given each finding once.")
        syntheses = {}
        for task_id in planned["tasks"]:
            with audit.noting():
                if accepted := _check_synthesis(audit, planned, task_id, outcome):
                    syntheses[task_id] = accepted
        if audit.problems or len(syntheses) < len(planned["tasks"]):
            return None
        outcome = _after_round(outcome, planned, syntheses)
    return outcome


def _check_synthesis(
    audit: Audit, planned: StoredRound, task_id: str, before: RecordedOutcome
) -> StoredAccepted | None:
    output, ids, rules = Output(audit.folder, task_id), planned["tasks"][task_id], planned["rules"]
    inputs = [before.findings[id] for id in ids]
    if not (accepted := accepted_record(audit, output, input_digests(inputs, rules))):
        return None
    text, synthesis = accepted_text(audit, output, accepted), accepted["synthesis"]
    if synthesis is None:
        expect_same(audit, output, False)
        return None
    merges = synthesis["merges"]
    used = [id for merge in merges for id in merge["merges"]]
    used += (id for id, _ in synthesis["dropped"])
    said = [synthesis["answer"], *(reason for _, reason in synthesis["dropped"])]
    # What a merge does not say, it takes from its inputs. The answer may name a quote's holder.
    given = " ".join(map(_inheritable, inputs))
    is_same = (
        sorted(used) == sorted(ids)
        and has_words(f"{text} {' '.join(ids)}", said)
        and has_claims(text, merges, given)
    )
    if is_same and accepted.get("revision", 1) > 1:
        is_same = all(_is_sound(merge, text, before.findings) for merge in merges) and (
            not rules or _is_in_order(merges, text)
        )
    expect_same(audit, output, is_same)
    return accepted


def _inheritable(finding: StoredFinding) -> str:
    skill = finding.get("skill")
    title = finding["title"] if finding.get("listed") else ""
    of_skill = (skill["name"], *skill["steps"]) if skill else ()
    return " ".join([title, finding["prose"], finding["proposal"] or "", *of_skill])


def _is_sound(merge: StoredMerge, text: str, inputs: dict[str, StoredFinding]) -> bool:
    counted = [item for item in _merged_evidence(merge, inputs) if not item["context"]]
    is_honest = merge["kind"] != "correction" or all(e["kind"] == "correction" for e in counted)
    lead = merge.get("lead")
    has_lead = not lead or (lead in text and _lead(merge, inputs) in set(map(_reference, counted)))
    is_listed = [inputs[id].get("listed") for id in merge["merges"]] == [True]
    return is_honest and has_lead and (is_listed or not merge.get("listed"))


def _is_in_order(merges: Sequence[StoredMerge], text: str) -> bool:
    """Those that code added, for the listed inputs that the text leaves alone, come last."""
    lines = text.split("\n")
    written = [merge for merge in merges if not merge.get("listed")]
    numbers = [merge["line"] for merge in written]
    return (
        written == list(merges[: len(written)])
        and numbers == sorted(set(numbers))
        and all(0 < m["line"] <= len(lines) and m["title"] in lines[m["line"] - 1] for m in written)
    )


def _after_round(
    before: RecordedOutcome, planned: StoredRound, records: dict[str, StoredAccepted]
) -> RecordedOutcome:
    left = planned["unsynthesised"]
    after = RecordedOutcome({id: before.findings[id] for id in left}, list(before.dropped), left)
    after.other_proposals = {id: before.other_proposals.get(id, []) for id in left}
    rules = planned["rules"]["lines"] if planned["rules"] else {}
    for task_id, accepted in records.items():
        synthesis, after.revision = accepted["synthesis"], accepted.get("revision", 1)
        assert synthesis is not None
        after.answer = synthesis["answer"]
        after.dropped += ((before.findings[id], reason) for id, reason in synthesis["dropped"])
        for number, merge in enumerate(synthesis["merges"], 1):
            id = f"{task_id}/F{number}"
            after.became.update(dict.fromkeys(merge["merges"], id))
            after.findings[id] = {
                "title": merge["title"],
                "kind": merge["kind"],
                "prose": merge["prose"],
                "proposal": merge["proposal"],
                "key": merge["key"],
                "id": id,
                "evidence": _merged_evidence(merge, before.findings),
                "status": merge["status"],
                "rule": rules.get(merge["rule"] or ""),
                "listed": merge.get("listed", False),
            }
            if "skill" in merge:
                after.findings[id]["skill"] = merge["skill"]
            if lead := _lead(merge, before.findings):
                after.leads[id] = lead
            if planned["input_tokens"]:  # The round was a model's.
                after.other_proposals[id] = _other_proposals(merge, before)
        if planned["rules"] and after.revision > 1:
            after.order = list(dict.fromkeys(after.became.values()))
    return after


def _lead(merge: StoredMerge, inputs: dict[str, StoredFinding]) -> str | None:
    """An input's id stands for its first counted quote."""
    lead = merge.get("lead")
    if lead in merge["merges"]:
        return next(_reference(item) for item in inputs[lead]["evidence"] if not item["context"])
    return lead


def _reference(item: StoredEvidence) -> str:
    return f"{item['task']}/{item['label']}"


def _other_proposals(merge: StoredMerge, before: RecordedOutcome) -> list[str]:
    offered = [
        proposal
        for id in merge["merges"]
        for proposal in (before.findings[id]["proposal"], *before.other_proposals.get(id, ()))
        if proposal
    ]
    is_replaced = merge["proposal"] and merge["proposal"] not in offered
    return [] if is_replaced else [p for p in dict.fromkeys(offered) if p != merge["proposal"]]


def _merged_evidence(merge: StoredMerge, inputs: dict[str, StoredFinding]) -> list[StoredEvidence]:
    """As the run format defines it: each quote once, in order of time, and with its own kind, which
    is `correction` if any input says so. In a correction, only the human's words count."""
    unique: dict[tuple[object, ...], StoredEvidence] = {}
    for member in (inputs[id] for id in merge["merges"]):
        for item in member["evidence"]:
            item = item | {"kind": quote_kind(item, member["kind"])}
            if merge["kind"] == "correction" and item["speaker"] != "human":
                item["context"] = True
            key = tuple(pick(item, EVIDENCE_FIELDS).values())
            if key not in unique or item["kind"] == "correction":
                unique[key] = item
    return sorted(unique.values(), key=lambda item: item["time"])
