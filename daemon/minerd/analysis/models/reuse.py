"""Takes over analyses that need not be paid for again. There is no store but the run folders, so
deleting the runs deletes all that could be reused. All of it blocks."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from minerd import disk
from minerd.analysis.board import Board, Task
from minerd.analysis.outputs import Accepted, Output
from minerd.evidence.cut import Cut, read_checked
from minerd.evidence.cutter import SNIPPET
from minerd_protocol.errors import OutputRefused, RunDamaged


def reuse_key(task: Task, identity: str) -> str:
    """The prompt is the snippet, the goal, the template and the pointers, and names no run."""
    return disk.digest(f"{identity}\0{task.prompt}".encode())


def reuse_analyses(board: Board, identity: str, others: Iterable[tuple[Path, Cut]]) -> None:
    twins: dict[str, list[Output]] = {}
    for folder, cut in others:
        for each in cut.tasks:
            twins.setdefault(each.digests[SNIPPET], []).append(Output(folder, each.id))
    for wanted in board.cut.tasks:
        if wanted.id in board.missing and (candidates := twins.get(wanted.digests[SNIPPET])):
            _reuse(board, board.task(wanted.id), identity, candidates)


def _reuse(board: Board, task: Task, identity: str, candidates: list[Output]) -> None:
    key = reuse_key(task, identity)
    for output in candidates:
        # Checked anew, so that every line and date comes from this run's own ledger.
        with suppress(RunDamaged, OutputRefused, PermissionError):
            if (earlier := output.accepted()) and earlier.reuse_key == key:
                text = read_checked(output.published, earlier.output).decode()
                number = task.output.next_attempt()
                accepted = Accepted(number, earlier.analyst, earlier.delivery, task.digests)
                accepted.model, accepted.reuse_key, accepted.reused = earlier.model, key, True
                board.accept(task, text, accepted)
                return
