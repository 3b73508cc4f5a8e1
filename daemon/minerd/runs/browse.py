"""Reads what runs have produced. Nothing here starts work or loads a snippet. All of it blocks."""

from collections.abc import Iterable
from pathlib import Path

import orjson

from minerd.analysis.report import FINDINGS, telling_quotes
from minerd.evidence.cut import read_checked
from minerd.runs.record import RunRecord
from minerd.runs.workdirs import Stored
from minerd_protocol.errors import InvalidParams, WrongState
from minerd_protocol.findings import Finding, FindingPage, FindingsParams
from minerd_protocol.run import BrokenFolder, ListParams, RunInfo, RunList


def list_runs(stored: Iterable[Stored], held: list[RunInfo], page: ListParams) -> RunList:
    runs, broken = [], []
    current = {run.path: run for run in held}
    for folder, record in stored:
        if isinstance(record, RunRecord):
            runs.append(current.get(str(folder)) or record.info(folder))
        else:
            broken.append(
                BrokenFolder(
                    path=str(folder), kind=record.kind, message=record.message, hint=record.hint
                )
            )
    runs.sort(key=lambda run: run.created_at, reverse=True)
    return RunList(runs=runs[page.offset :][: page.limit], total=len(runs), broken=broken)


def findings_page(folder: Path | None, record: RunRecord, page: FindingsParams) -> FindingPage:
    if folder is None or FINDINGS not in record.digests:
        raise WrongState(f"Run {record.run_id} is {record.state}, so it has no findings yet.")
    document = orjson.loads(read_checked(folder / FINDINGS, record.digests[FINDINGS]))
    matching = [
        finding
        for finding in document["findings"]
        if page.finding in (None, finding["id"]) and finding["occurrences"] > page.recurring
    ]
    if page.finding and not matching:
        hint = f"`miner show {record.run_id}` lists the findings with their ids."
        raise InvalidParams(f"Run {record.run_id} has no finding {page.finding}.", hint)
    findings = [Finding.model_validate(each) for each in matching[page.offset :][: page.limit]]
    if page.quotes:
        for finding in findings:
            finding.evidence = telling_quotes(finding.evidence, page.quotes)
    return FindingPage(answer=document["answer"], findings=findings, total=len(matching))
