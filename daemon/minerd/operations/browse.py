"""Reads what runs have produced. Nothing here starts work or loads a snippet. All of it blocks."""

from collections.abc import Iterable
from pathlib import Path

from minerd.base.paging import paginate
from minerd.cut.finished import read_checked
from minerd.publish.summary import SUMMARY
from minerd.runs.record import RunRecord
from minerd.runs.registry import as_failure
from minerd.runs.workdirs import FoundRun
from minerd.tasks.attempts import read_attempt
from minerd.tasks.inert import unescaped
from minerd.tasks.outputs import Output, is_task_id
from minerd.tasks.rounds import planned_rounds
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import InvalidParams, WrongState
from minerd_protocol.manage import TaskPage, TasksParams, TaskStatus, TextPage, TextParams
from minerd_protocol.run import BrokenFolder, ListParams, RunList


def list_runs(stored: Iterable[FoundRun], page: ListParams) -> RunList:
    runs, broken = [], []
    for folder, record in stored:
        if isinstance(record, RunRecord):
            runs.append(record.info(folder))
        else:
            broken.append(BrokenFolder(path=str(folder), **dict(as_failure(record))))
    runs.sort(key=lambda run: run.created_at, reverse=True)
    return RunList(runs=runs[page.offset :][: page.limit], total=len(runs), broken=broken)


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
        elif reason := read_attempt(output, attempts).failure:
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
    pages = paginate(unescaped(read_checked(path, digest).decode()))
    if wanted.page > len(pages):
        raise InvalidParams(f"{path} has {plural(len(pages), 'page')}.", "Ask for one of those.")
    return TextPage(path=str(path), text=pages[wanted.page - 1], page=wanted.page, pages=len(pages))
