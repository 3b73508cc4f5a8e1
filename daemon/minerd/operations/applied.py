"""Gathers the findings that were applied, from the changes' records and from the runs' marks."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from anyio.to_thread import run_sync

from minerd.base.caller import Caller
from minerd.changes.applied_rules import Applied
from minerd.changes.journal import Journal
from minerd.followup.marks import FOLLOW_UP, FollowUp
from minerd.operations.services import Services
from minerd.publish.findings_file import FINDINGS
from minerd.runs.record import RunRecord
from minerd_protocol.errors import MinerError


async def applied_findings(services: Services, caller: Caller) -> list[Applied]:
    return await run_sync(_gather, services.state_folder, await services.workdirs(caller))


def _gather(state: Path, workdirs: Iterable[Path]) -> list[Applied]:
    records = [each for each in Journal(state).all() if each.is_applied]
    applied = [Applied.of(each) for each in records if each.action != "remove"]
    written = {(Path(each.run_path), each.finding_id) for each in records}
    for run in (path.parent for workdir in workdirs for path in workdir.glob(f"*/{FOLLOW_UP}")):
        with suppress(MinerError, OSError):
            applied += (
                Applied(run, id, mark.at)
                for id, mark in FollowUp.read(run).marks.items()
                if mark and mark.status == "applied" and (run, id) not in written
            )
    digest_of = cache(_findings_digest)
    for each in applied:
        each.findings_digest = digest_of(each.run)
    return applied


def _findings_digest(run: Path) -> str:
    with suppress(MinerError, OSError):
        return RunRecord.read(run).digests.get(FINDINGS, "")
    return ""
