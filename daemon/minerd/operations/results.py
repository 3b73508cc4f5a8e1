"""Serves a completed run's results. They can be large, so a worker reads them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.git import git_environment
from minerd.followup.findings_page import findings_page
from minerd.followup.marks import FollowUp
from minerd.harnesses.places import folder_settings
from minerd.operations import result_jobs
from minerd.operations.result_jobs import RunHandle
from minerd.operations.services import Services
from minerd.publish.findings_file import FINDINGS
from minerd.publish.seal import REPORT, sealed_origin
from minerd.runs.recovery import lock_folder
from minerd.runs.run import Run
from minerd_protocol.errors import RunDamaged, WrongState
from minerd_protocol.findings import FindingPage, FindingsParams
from minerd_protocol.followup import ContextParams, FindingContext, ReportFile

R = TypeVar("R")
# The daemon reads a smaller findings.json in less time than a worker takes to start.
_BYTES_READ_IN_PLACE = 16_000_000


async def findings(services: Services, run: Run, page: FindingsParams) -> FindingPage:
    if run.folder is None or FINDINGS not in run.record.digests:
        raise WrongState(f"Run {run.id} is {run.record.state}, so it has no findings yet.")
    read = partial(findings_page, run.path, run.record.digests[FINDINGS])
    with suppress(OSError):  # The worker says what is wrong with the file.
        if (await run_sync((run.path / FINDINGS).stat)).st_size <= _BYTES_READ_IN_PLACE:
            return await run_sync(read, page)
    return await services.history.pool(1).call(read, page)


async def report(services: Services, run: Run, caller: Caller) -> ReportFile:
    """Writes it anew if it is missing, damaged or out of date."""
    _check_completed(run)
    if not await run_sync(_report_is_current, run):
        await with_completed(services, run, caller, result_jobs.rewrite_report)
    path = run.path / REPORT
    return ReportFile(run_id=run.id, path=str(path), bytes=(await run_sync(path.stat)).st_size)


async def context(
    services: Services, run: Run, caller: Caller, request: ContextParams
) -> FindingContext:
    if run.record.cut is None:
        raise WrongState(f"Run {run.id} is {run.record.state}, with no findings yet.")
    return await _in_worker(services, run, caller, partial(result_jobs.context, request))


async def snapshot(services: Services, run: Run, caller: Caller) -> bytes:
    """The `earlier.json` of a run that repeats this one."""
    return await with_completed(services, run, caller, result_jobs.earlier_file)


async def with_completed(
    services: Services, run: Run, caller: Caller, job: Callable[[RunHandle], R]
) -> R:
    """Runs a job in a worker. A completed run has no owner, so the folder's lock keeps two
    writers apart."""
    _check_completed(run)
    async with lock_folder(run.path):
        return await _in_worker(services, run, caller, job)


async def _in_worker(
    services: Services, run: Run, caller: Caller, job: Callable[[RunHandle], R]
) -> R:
    workdirs = await services.workdirs(caller)
    environment = git_environment(caller.environment) | folder_settings(caller.environment)
    handle = RunHandle(run.path, run.record, workdirs, environment, caller.time_zone, caller.cwd)
    return await services.history.pool(1).call(job, handle)


def _check_completed(run: Run) -> None:
    if (state := run.record.state) != "completed":
        raise WrongState(f"Run {run.id} is {state}, and not completed.", state=state)


def _report_is_current(run: Run) -> bool:
    wanted = FollowUp.read(run.path).report_origin(run.path, run.record.digests[FINDINGS])
    with suppress(RunDamaged):
        return sealed_origin(run.path) == wanted
    return False
