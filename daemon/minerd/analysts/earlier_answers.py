"""Takes over analyses that need not be paid for again. There is no store but the run folders, so
deleting the runs deletes all that could be reused. All of it blocks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from minerd.analysts.signals import jobs as signals
from minerd.base import disk
from minerd.cut.finished import Cut, read_checked
from minerd.cut.stored import SNIPPET
from minerd.tasks.board import Board
from minerd.tasks.outputs import Accepted, Output
from minerd.tasks.task import Task
from minerd_protocol.errors import OutputRefused, RunDamaged


def reuse_key(task: Task, identity: str) -> str:
    """It covers the input, the goal and the template, and names no run. It leaves out the
    pointers, so that a change to the rules makes nobody pay again."""
    return _key(identity, task.prompt_without_pointers)


def _key(identity: str, prompt: str) -> str:
    return disk.digest(f"{identity}\0{prompt}".encode())


def reuse_analyses(board: Board, identity: str, others: Iterable[tuple[Path, Cut]]) -> None:
    for task, candidates in _twins(board, others):
        _reuse_same_prompt(board, task, identity, candidates)


def inherit_analyses(board: Board, earlier: Iterable[tuple[Path, Cut]]) -> None:
    """A repeat takes what its analyst made of the same snippet for the same goal, even if a newer
    minerd words the instructions otherwise. A task that the user set aside is not taken again."""
    for task, candidates in _twins(board, earlier):
        if not task.output.last_attempt():
            _reuse(board, task, candidates, lambda accepted: accepted.analyst != signals.NAME)


def reuse_syntheses(board: Board, identity: str, earlier: Iterable[Path]) -> None:
    """A synthesis has the same prompt only if none of its input findings has changed."""
    for folder in earlier:
        for task_id in list(board.missing if board.round else ()):
            twin = Output(folder, task_id)
            if twin.is_accepted() and not Output(board.run, task_id).last_attempt():
                _reuse_same_prompt(board, board.task(task_id), identity, [twin])


def _twins(board: Board, others: Iterable[tuple[Path, Cut]]) -> Iterator[tuple[Task, list[Output]]]:
    twins: dict[str, list[Output]] = {}
    for folder, cut in others:
        for each in cut.tasks:
            twins.setdefault(each.digests[SNIPPET], []).append(Output(folder, each.id))
    for wanted in board.cut.tasks:
        if wanted.id in board.missing and (candidates := twins.get(wanted.digests[SNIPPET])):
            yield board.task(wanted.id), candidates


def _reuse_same_prompt(board: Board, task: Task, identity: str, candidates: list[Output]) -> None:
    # The keys in the oldest runs cover the pointers too.
    keys = reuse_key(task, identity), _key(identity, task.prompt)
    _reuse(board, task, candidates, lambda earlier: earlier.reuse_key in keys)


def _reuse(
    board: Board, task: Task, candidates: list[Output], fits: Callable[[Accepted], bool]
) -> None:
    for output in candidates:
        # Checked anew, so that every line and date comes from this run's own ledger.
        with suppress(RunDamaged, OutputRefused, PermissionError):
            if (earlier := output.accepted()) and fits(earlier):
                text = read_checked(output.published, earlier.output).decode()
                number = task.output.next_attempt()
                accepted = Accepted(number, earlier.analyst, earlier.delivery, task.digests)
                accepted.model, accepted.reuse_key = earlier.model, earlier.reuse_key
                accepted.reused = True
                board.accept(task, text, accepted)
                return
