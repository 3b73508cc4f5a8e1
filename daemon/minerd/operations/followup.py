"""Serves what follows a completed run. Its results are large, so a worker reads them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.base.git import git_environment
from minerd.followup.marks import FollowUp
from minerd.operations import followup_jobs as jobs
from minerd.operations.followup_jobs import RunHandle
from minerd.operations.history import History
from minerd.publish.findings_file import FINDINGS
from minerd.publish.seal import REPORT, origin, sealed_origin
from minerd.runs.recovery import lock_folder
from minerd.runs.registry import RunRegistry
from minerd.runs.run import Run
from minerd_protocol import followup
from minerd_protocol.errors import RunDamaged, WrongState

R = TypeVar("R")


@dataclass
class FollowUps:
    registry: RunRegistry
    history: History
    run: Run
    caller: Caller

    async def report(self) -> followup.ReportFile:
        """Writes it anew if it is missing, damaged or out of date."""
        self._check_completed()
        if not await run_sync(self._report_is_current):
            await self._alone(jobs.rewrite_page)
        path = self.run.path / REPORT
        size = (await run_sync(path.stat)).st_size
        return followup.ReportFile(run_id=self.run.id, path=str(path), bytes=size)

    async def context(self, request: followup.ContextParams) -> followup.FindingContext:
        if self.run.record.cut is None:
            raise WrongState(f"Run {self.run.id} is {self.run.record.state}, with no findings yet.")
        return await self._work(partial(jobs.context, request))

    async def mark(self, request: followup.MarkParams) -> followup.Marked:
        return await self._alone(partial(jobs.mark, request))

    async def compare(self, request: followup.CompareParams) -> followup.Comparison:
        return await self._alone(partial(jobs.compare, request))

    async def heritage(self) -> bytes:
        return await self._alone(jobs.heritage)

    def _check_completed(self) -> None:
        if (state := self.run.record.state) != "completed":
            raise WrongState(f"Run {self.run.id} is {state}, and not completed.", state=state)

    def _report_is_current(self) -> bool:
        wanted = origin(self.run.record.digests[FINDINGS], FollowUp.read(self.run.path))
        with suppress(RunDamaged):
            return sealed_origin(self.run.path) == wanted
        return False

    async def _alone(self, job: Callable[[RunHandle], R]) -> R:
        """A completed run has no owner, so the folder's lock keeps two writers apart."""
        self._check_completed()
        async with lock_folder(self.run.path):
            return await self._work(job)

    async def _work(self, job: Callable[[RunHandle], R]) -> R:
        run, caller = self.run, self.caller
        known = await run_sync(self.registry.known_workdirs, caller)
        environment = git_environment(caller.environment)
        subject = RunHandle(run.path, run.record, known, environment, caller.time_zone, caller.cwd)
        return await self.history.pool(1).call(job, subject)
