"""Measures a run before there is one: makes its cut in a scratch folder, and throws that away.

A cut is a function of its pins and its options, so the confirmed run gets the same one.
"""

import secrets
from dataclasses import replace
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.analyst import Analyst
from minerd.analysts.earlier_answers import reuse_analyses
from minerd.analysts.model.analyst import estimate
from minerd.base import disk
from minerd.base.caller import Caller
from minerd.cut.finished import Cut
from minerd.operations import pipeline
from minerd.operations.preparation import Report, stage_cut
from minerd.operations.services import Services
from minerd.runs import cuts, folder
from minerd.runs.record import RunRecord
from minerd.tasks.board import Board
from minerd_protocol.base import Detail
from minerd_protocol.errors import SourceChanged, StaleCoverage
from minerd_protocol.run import CutSize


async def measure(
    services: Services,
    record: RunRecord,
    pinned: bytes,
    analyst: Analyst,
    caller: Caller,
    report: Report,
) -> list[CutSize]:
    """A cut at `prompts` also gives the size of the `standard` one that it is narrowed from."""
    brief, workdirs = pipeline.brief(record, analyst, caller), await services.workdirs(caller)

    def size(detail: Detail, cut: Cut, scratch: Path) -> CutSize:
        tokens = sum(task.tokens for task in cut.tasks)
        measured = CutSize(detail=detail, tasks=len(cut.tasks), tokens=tokens, estimate=None)
        if analyst.llm:
            (outputs := scratch / detail).mkdir(0o700)
            board = Board(outputs, cut, brief)
            board.pointers = {task.id: {} for task in cut.tasks}  # Reuse does not depend on them.
            reuse_analyses(board, analyst.llm.identity, cuts.cuts_with_same_goal(record, workdirs))
            measured.estimate = estimate(board, analyst.llm, board.analysed)
        return measured

    with anyio.CancelScope(shield=True):
        scratch, lock = await run_sync(
            folder.begin, services.registry.trial_cuts, secrets.token_hex(6)
        )
    try:
        digest = await run_sync(disk.write_staged, scratch / folder.SELECTION, pinned)
        record = record.model_copy(update={"digests": {folder.SELECTION: digest}})
        pool, stage = services.history.pool(record.options.workers), scratch / "cut"
        limit = services.settings.current.max_session_line_bytes
        staged = await stage_cut(record, stage, pool, limit, workdirs, report)
        cut = await run_sync(Cut.load, stage, staged.digest)
        sizes = [await run_sync(size, record.options.detail, cut, scratch)]
        if record.options.detail == "prompts":
            wide = replace(cut, tasks=cut.wide_tasks, wide_tasks=[])
            sizes.append(await run_sync(size, "standard", wide, scratch))
        return sizes
    except SourceChanged as error:
        services.catalog.distrust(path := error.details["path"])
        raise StaleCoverage(f"{path} changed after it was selected.", "Select again.") from None
    finally:
        with anyio.CancelScope(shield=True):
            await run_sync(folder.abandon, scratch, lock)
