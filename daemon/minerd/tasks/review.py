"""Files that a run cannot vouch for. Each waits for the user's word, and none is overwritten."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from minerd.base import disk
from minerd.tasks.board import Board
from minerd.tasks.outputs import Accepted, Output, read_output
from minerd.tasks.rounds import planned_rounds
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import InvalidParams, OutputRefused, ReviewNeeded

_LISTED = 20


@dataclass(frozen=True)
class UnreviewedFile:
    output: Output
    round: int  # 0 for an analysis.
    path: Path
    reason: str


def doubts(board: Board) -> Iterator[UnreviewedFile]:
    stages = [(0, [task.id for task in board.cut.tasks])]
    stages += ((planned.number, list(planned.tasks)) for planned in planned_rounds(board.run))
    for number, task_ids in stages:
        for output in (Output(board.run, task_id) for task_id in task_ids):
            if found := _doubt(output):
                yield UnreviewedFile(output, number, *found)


def _doubt(output: Output) -> tuple[Path, str] | None:
    published = output.published
    if accepted := output.accepted():
        if not published.is_file():
            return published, "was deleted after it was accepted"
        if disk.digest(published.read_bytes()) != accepted.output:
            return published, "was edited after it was accepted"
        return None
    if published.exists():
        return published, "was never reported"
    number = output.last_attempt()
    path, attempt = output.attempt_path(number), output.attempt(number)
    # What the daemon's own analysts left is theirs to check or redo.
    if attempt.analyst == "coordinator" and not attempt.failure and path.exists():
        return path, "was never reported"
    return None


def settle(board: Board, accept: Sequence[str], set_aside: Sequence[str], limit: int) -> None:
    """Changes nothing unless every doubt is decided and all that is to be accepted passes. The
    board is out of date afterwards if there was any doubt."""
    found = {doubt.output.task_id: doubt for doubt in doubts(board)}
    for task_id in sorted({*accept, *set_aside} - found.keys() | {*accept} & {*set_aside}):
        hint = "Name each task under review once, with --accept or with --set-aside."
        raise InvalidParams(f"There is no such decision to make on {task_id}.", hint)
    if undecided := [d for id, d in found.items() if id not in accept and id not in set_aside]:
        lines = "".join(f"\n  {d.output.task_id}: {d.path} {d.reason}" for d in undecided[:_LISTED])
        raise ReviewNeeded(
            f"Review {plural(len(undecided), 'file')} first:{lines}",
            review=[
                {"taskId": d.output.task_id, "path": str(d.path), "reason": d.reason}
                for d in undecided
            ],
        )
    # Later rounds rest on what is about to change, so they are set aside with it.
    first = min((doubt.round for doubt in found.values()), default=None)
    if first is None:
        return
    board = Board(board.run, board.cut, board.brief, last_round=first)
    taken = []
    for doubt in (found[id] for id in dict.fromkeys(accept) if found[id].round == first):
        task, text = board.task(doubt.output.task_id), read_output(doubt.path, limit)
        accepted = Accepted(task.output.next_attempt(), "review", "asserted", task.digests)
        try:
            task.check(text, accepted)
        except OutputRefused as error:
            hint = f"Mend the file, or pass --set-aside {task.output.task_id}."
            raise OutputRefused(f"{doubt.path}: {error.message}", hint, **error.details) from None
        taken.append((task.output, text, accepted))
    withdraw_rounds(board.run, after=first)
    for doubt in found.values():
        doubt.output.withdraw()
    for output, text, accepted in taken:
        output.commit(text, accepted)


def withdraw_rounds(run: Path, after: int) -> None:
    """From the last one back, so that a crash leaves no round without those before it."""
    for planned in reversed(list(planned_rounds(run))[after:]):
        for task_id in planned.tasks:
            Output(run, task_id).withdraw()
        planned.forget(run)


def withdraw_idle_round(board: Board) -> None:
    """Unless a model has answered in it and not yet been checked, which would be paid for twice."""
    assert board.round is not None
    outputs = [Output(board.run, task_id) for task_id in board.round.tasks]
    if all(
        output.attempt(output.last_attempt()).failure for output in outputs if output.last_attempt()
    ):
        withdraw_rounds(board.run, after=board.round.number - 1)
