"""Files that a run cannot vouch for. Each waits for the user's word, and none is overwritten."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from minerd.analysts.table import analyst_named
from minerd.base import disk
from minerd.tasks.attempts import read_attempt
from minerd.tasks.board import Board
from minerd.tasks.inert import as_checked
from minerd.tasks.outputs import Accepted, Output, commit, read_output
from minerd.tasks.rounds import planned_rounds
from minerd_protocol._remedies import option, remedy
from minerd_protocol._wording.formats import plural
from minerd_protocol.errors import InvalidParams, OutputRefused, ReviewNeeded

_LISTED = 20


@dataclass(frozen=True)
class UnreviewedFile:
    output: Output
    round: int  # 0 for an analysis.
    path: Path
    reason: str


def unreviewed_files(board: Board) -> Iterator[UnreviewedFile]:
    stages = [(0, [task.id for task in board.cut.tasks])]
    stages += ((planned.number, list(planned.tasks)) for planned in planned_rounds(board.run))
    for number, task_ids in stages:
        for output in (Output(board.run, task_id) for task_id in task_ids):
            if found := _reason_to_review(output):
                yield UnreviewedFile(output, number, *found)


def _reason_to_review(output: Output) -> tuple[Path, str] | None:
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
    path, attempt = output.attempt_path(number), read_attempt(output, number)
    # What the daemon's own analysts left is theirs to check or redo.
    if analyst_named(attempt.analyst).external and not attempt.failure and path.exists():
        return path, "was never reported"
    return None


def settle(board: Board, accept: Sequence[str], set_aside: Sequence[str], limit: int) -> None:
    """Changes nothing unless every file is decided on and all that is to be accepted passes. The
    board is out of date afterwards if there was any such file."""
    found = {file.output.task_id: file for file in unreviewed_files(board)}
    not_under_review, named_twice = {*accept, *set_aside} - found.keys(), {*accept} & {*set_aside}
    if wrong := not_under_review | named_twice:
        hint = remedy(
            "Name each task under review once, with {} or with {}.",
            option("accept"),
            option("set-aside"),
        )
        raise InvalidParams(f"There is no such decision to make on {min(wrong)}.", hint)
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
    first = min((file.round for file in found.values()), default=None)
    if first is None:
        return
    board = Board(board.run, board.cut, board.brief, last_round=first)
    taken = []
    for file in (found[id] for id in dict.fromkeys(accept) if found[id].round == first):
        task, text = board.task(file.output.task_id), read_output(file.path, limit)
        accepted = Accepted(task.output.next_attempt(), "review", "asserted", task.digests)
        text = as_checked(text)
        try:
            task.check(text, accepted)
        except OutputRefused as error:
            hint = remedy("Mend the file, or pass {}.", option("set-aside", task.output.task_id))
            raise OutputRefused(f"{file.path}: {error.message}", hint, **error.details) from None
        taken.append((task.output, text, accepted))
    withdraw_rounds(board.run, after=first)
    for file in found.values():
        file.output.withdraw()
    for output, text, accepted in taken:
        commit(output, text, accepted)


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
        read_attempt(output, output.last_attempt()).failure
        for output in outputs
        if output.last_attempt()
    ):
        withdraw_rounds(board.run, after=board.round.number - 1)
