"""Reads what runs have produced. Nothing here starts work or loads a snippet. All of it blocks."""

from collections.abc import Iterable
from pathlib import Path

from minerd.base.paging import paginate
from minerd.cut.finished import read_checked
from minerd.followup.marks import FollowUp
from minerd.publish.findings_file import FINDINGS, read_document
from minerd.publish.summary import SUMMARY
from minerd.runs.record import RunRecord
from minerd.runs.workdirs import Stored
from minerd.tasks.outputs import Output, is_task_id
from minerd.tasks.rounds import best_quotes, planned_rounds
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import FindingNotFound, InvalidParams, WrongState
from minerd_protocol.findings import Finding, FindingPage, FindingsParams
from minerd_protocol.manage import TaskPage, TasksParams, TaskStatus, TextPage, TextParams
from minerd_protocol.run import BrokenFolder, ListParams, RunList


def list_runs(stored: Iterable[Stored], page: ListParams) -> RunList:
    runs, broken = [], []
    for folder, record in stored:
        if isinstance(record, RunRecord):
            runs.append(record.info(folder))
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
    document = read_document(folder, record.digests[FINDINGS])
    marks = FollowUp.read(folder).model_dump(mode="json")["marks"]
    hidden = None if page.dismissed or page.finding else "dismissed"
    result = FindingPage(
        answer=document["answer"], findings=[], total=0, earlier=document.get("earlier")
    )
    for stored in document["findings"]:
        if page.finding not in (None, stored["id"]) or stored["occurrences"] <= page.recurring:
            continue
        mark = marks.get(stored["id"], stored.get("mark"))
        if mark and mark["status"] == hidden:
            result.hidden += 1
            continue
        if page.offset <= result.total < page.offset + page.limit:
            finding = Finding.model_validate(stored | {"mark": mark})
            if page.quotes:
                finding.evidence = best_quotes(finding.evidence, page.quotes)
            result.findings.append(finding)
        result.total += 1
        if trend := stored.get("trend"):
            result.trends[trend] = result.trends.get(trend, 0) + 1
    if page.finding and not result.total:
        raise FindingNotFound(f"Run {record.run_id} has no finding {page.finding}.")
    return result


def task_page(folder: Path | None, record: RunRecord, page: TasksParams) -> TaskPage:
    if folder is None:
        return TaskPage(tasks=[], total=0)
    ids = [f"T{number:04}" for number in range(1, record.tasks.total + 1)]
    ids += (task_id for planned in planned_rounds(folder) for task_id in planned.tasks)
    opened = {attempt.task_id for attempt in record.open_attempts}
    tasks = []
    for output in (Output(folder, task_id) for task_id in ids[page.offset :][: page.limit]):
        attempts = output.last_attempt()
        task = TaskStatus(
            task_id=output.task_id, kind=output.kind, status="pending", attempts=attempts
        )
        if output.is_accepted():
            task.status = "accepted"
        elif task.task_id in opened:
            task.status = "open"
        elif reason := output.attempt(attempts).failure:
            task.status, task.reason = "failed", reason
        tasks.append(task)
    return TaskPage(tasks=tasks, total=len(ids))


def text_page(folder: Path | None, record: RunRecord, wanted: TextParams) -> TextPage:
    if folder and wanted.task is None and SUMMARY in record.digests:
        path, digest = folder / SUMMARY, record.digests[SUMMARY]
    elif (
        folder
        and is_task_id(wanted.task or "")
        and (accepted := (output := Output(folder, wanted.task or "")).accepted())
    ):
        path, digest = output.published, accepted.output
    else:
        what = f"accepted output for {wanted.task}" if wanted.task else "summary yet"
        raise WrongState(f"Run {record.run_id} has no {what}.")
    pages = paginate(read_checked(path, digest).decode())
    if wanted.page > len(pages):
        raise InvalidParams(f"{path} has {plural(len(pages), 'page')}.", "Ask for one of those.")
    return TextPage(path=str(path), text=pages[wanted.page - 1], page=wanted.page, pages=len(pages))
