"""Checks each accepted output against its record, its inputs and the snippet that it quotes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from minerd.cut.finished import Cut, CutTask
from minerd.cut.passage import Passage
from minerd.findings import quotes
from minerd.findings.stored import (
    EVIDENCE_FIELDS,
    StoredEvidence,
    StoredFinding,
    StoredMerge,
    StoredSynthesis,
    input_digests,
    pick,
)
from minerd.operations.verify.audit import Audit
from minerd.tasks.outputs import RECORD, Output
from minerd.tasks.rounds import stored_failures_round, stored_rounds
from minerd.tasks.stored import ACCEPTED, StoredAccepted, StoredRound
from minerd_protocol.errors import RunDamaged

# The form that the instructions ask for, which every version takes for a citation.
_CITATION = re.compile(r'- \[(E\d+)\] "(.*)"( \(context\))?')
# What a reasoning model prints above such a line is its draft, which was never checked.
_ENDS_OF_DRAFT = ("</think>", "...done thinking.")
_LABEL = re.compile(r"\bE\d+\b")
_BLANK_HEADING = re.compile(r"^\s*#[#*: ]*$", re.M)
_GAP = re.compile(r"\[… [^\]]+\]")
_WORD = re.compile(r"[^\W_]+")


@dataclass
class RecordedOutcome:
    """What the records of a run's outputs come to, after some of its rounds."""

    findings: dict[str, StoredFinding]
    dropped: list[tuple[StoredFinding, str]] = field(default_factory=list)
    unsynthesised: list[str] = field(default_factory=list)
    answer: str = ""  # It names the last round's inputs.
    became: dict[str, str] = field(default_factory=dict)  # The finding that each of those is in.


def check_analysis(audit: Audit, task: CutTask, passages: Sequence[Passage]) -> None:
    output = Output(audit.folder, task.id)
    if not (accepted := _accepted(audit, output, task.digests)):
        return
    text, by_label = _text(audit, output, accepted), {p.label: p for p in passages}
    evidence = [item for finding in accepted["findings"] for item in finding["evidence"]]
    audit.quotes += len(evidence)
    recorded = {(item["label"], item["quote"], item["context"]) for item in evidence}
    labels, is_complete = Counter(item["label"] for item in evidence), True
    for line, label, quote, context in _citations(text):
        found = quotes.locate(quote, by_label[label].text) if label in by_label else None
        audit.expect(bool(found), f"{output.published}:{line}: The quote is not in {label}.")
        # With marks of its own inside, a quote may have been taken to end sooner.
        is_plain = found and not {'"', "”"} & set(quote)
        is_complete &= (label, found, context) in recorded if is_plain else label in labels
    _expect_same(
        audit,
        output,
        is_complete
        and labels <= Counter(_LABEL.findall(text))
        and all(_is_in_cut(item, task.id, by_label.get(item["label"])) for item in evidence)
        and _are_claims_in(text, accepted["findings"], task.id),
    )


def _are_claims_in(text: str, findings: Sequence[StoredFinding], task_id: str) -> bool:
    kinds = " ".join(line for line in text.lower().split("\n") if "kind" in line)
    return all(
        finding["id"] == f"{task_id}/F{number}"
        and (finding["title"] or _BLANK_HEADING.search(text))
        and all(word in kinds for word in _WORD.findall(finding["kind"]))
        for number, finding in enumerate(findings, 1)
    ) and _has_words(text, (f[name] for f in findings for name in ("title", "prose", "proposal")))


def _citations(text: str) -> Iterator[tuple[int, str, str, bool]]:
    lines = [line.strip() for line in text.split("\n")]
    start = next((at for at, line in enumerate(lines) if line in _ENDS_OF_DRAFT), 0)
    for number, line in enumerate(lines[start:], start + 1):
        if citation := _CITATION.fullmatch(line):
            yield number, citation[1], citation[2], bool(citation[3])


def _is_in_cut(item: StoredEvidence, task_id: str, passage: Passage | None) -> bool:
    if passage is None or not item["quote"] or not quotes.places(item["quote"], passage.text)[1]:
        return False
    session = passage.session
    in_ledger = {
        "speaker": passage.speaker,
        "time": passage.time,
        "session_id": session.session_id,
        "source": session.source,
        "line": passage.line,
        "cycle": passage.cycle,
        "project": session.project,
        "task": task_id,
    }
    if passage.kind == "call":  # Its own first line stands there, perhaps shortened.
        pieces = _GAP.split(item["before"] or "")
        knows_before = all(piece.strip() in passage.text for piece in pieces)
    else:
        knows_before = item["before"] == passage.before
    return knows_before and pick(item, in_ledger) == in_ledger


def _has_words(text: str, recorded: Iterable[str | None]) -> bool:
    """However the Markdown was read, a record can hold no word that it lacks, but for the mark."""
    words = _WORD.findall(" ".join(filter(None, recorded)))
    return set(words) <= {"unverified", *_WORD.findall(text)}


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
                if synthesis := _check_synthesis(audit, planned, task_id, outcome):
                    syntheses[task_id] = synthesis
        if audit.problems or len(syntheses) < len(planned["tasks"]):
            return None
        outcome = _after_round(outcome, planned, syntheses)
    return outcome


def _check_synthesis(
    audit: Audit, planned: StoredRound, task_id: str, before: RecordedOutcome
) -> StoredSynthesis | None:
    output, ids, rules = Output(audit.folder, task_id), planned["tasks"][task_id], planned["rules"]
    inputs = [before.findings[id] for id in ids]
    if not (accepted := _accepted(audit, output, input_digests(inputs, rules))):
        return None
    text, synthesis = _text(audit, output, accepted), accepted["synthesis"]
    if synthesis is None:
        _expect_same(audit, output, False)
        return None
    merges = synthesis["merges"]
    used = [id for merge in merges for id in merge["merges"]]
    used += (id for id, _ in synthesis["dropped"])
    said = [synthesis["answer"], *(reason for _, reason in synthesis["dropped"])]
    said += (merge[name] or "" for merge in merges for name in ("title", "prose", "proposal"))
    # A merge that has no prose or no proposal takes those of its inputs.
    defaults = " ".join(f"{finding['prose']} {finding['proposal'] or ''}" for finding in inputs)
    _expect_same(
        audit, output, sorted(used) == sorted(ids) and _has_words(f"{text} {defaults}", said)
    )
    return synthesis


def _after_round(
    before: RecordedOutcome, planned: StoredRound, syntheses: dict[str, StoredSynthesis]
) -> RecordedOutcome:
    left = planned["unsynthesised"]
    after = RecordedOutcome({id: before.findings[id] for id in left}, list(before.dropped), left)
    rules = planned["rules"]["lines"] if planned["rules"] else {}
    for task_id, synthesis in syntheses.items():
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
            }
    return after


def _merged_evidence(merge: StoredMerge, inputs: dict[str, StoredFinding]) -> list[StoredEvidence]:
    """As the run format defines it: each quote once, in order of time. In a correction, only the
    human's words count."""
    unique: dict[tuple[object, ...], StoredEvidence] = {}
    for item in (item for id in merge["merges"] for item in inputs[id]["evidence"]):
        if merge["kind"] == "correction" and item["speaker"] != "human":
            item = item | {"context": True}
        unique.setdefault(tuple(pick(item, EVIDENCE_FIELDS).values()), item)
    return sorted(unique.values(), key=lambda item: item["time"])


def _accepted(audit: Audit, output: Output, inputs: dict[str, str]) -> StoredAccepted | None:
    accepted = ACCEPTED.read(output.folder / RECORD)
    if accepted:
        audit.expect(accepted["inputs"] == inputs, f"{output.task_id} was given other inputs.")
    elif audit.completed:
        raise output.missing_record()
    else:
        audit.expect(not output.published.exists(), f"{output.published} was never accepted.")
    return accepted


def _text(audit: Audit, output: Output, accepted: StoredAccepted) -> str:
    # Between the commit and the rename, the accepted text is still the attempt's file.
    committed = output.attempt_path(accepted["attempt"])
    waiting = committed.exists() and not output.published.exists()
    return audit.read(committed if waiting else output.published, accepted["output"]).decode()


def _expect_same(audit: Audit, output: Output, same: bool) -> None:
    audit.expect(same, f"{output.folder / RECORD} is not what {output.published.name} gives.")
