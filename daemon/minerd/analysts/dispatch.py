"""Has a model analyst do the missing tasks of one stage, several at once."""

import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.earlier_answers import reuse_key
from minerd.base import disk
from minerd.base.exceptions import as_error
from minerd.base.logs import log
from minerd.base.settings import Settings
from minerd.base.templates import render
from minerd.cut.tokens import estimate_tokens
from minerd.llm.reply import Analyst, CallFailure, Reply
from minerd.llm.usage import Spent
from minerd.processes.children import ChildMarker
from minerd.tasks.board import Board, Task
from minerd.tasks.outputs import Accepted, Attempt, Output, read_output
from minerd.tasks.prompts import answer_tokens
from minerd_protocol._wording.formats import format_cost, plural
from minerd_protocol.errors import AnalystUnavailable, CostLimit, OutputRefused, TasksFailed

_TRIES = 3
_WAITS = 8
_LONGEST_WAIT_FACTOR = 32
# So many failed tasks with no success between them are the analyst's fault, not the tasks'.
_HOPELESS = 10
_NAMED = 10


@dataclass
class Dispatcher:
    board: Board
    analyst: Analyst
    child_marker: ChildMarker
    settings: Settings
    concurrency: int
    max_cost: float | None
    spent: Spent
    on_change: Callable[[], None]
    _failed: dict[str, CallFailure] = field(default_factory=dict)
    _failed_in_a_row: int = 0
    _paused_until: float = 0
    _committed: float = 0  # What the calls under way are expected to cost.
    _dearest: float = 0
    _calls_under_way: int = 0
    _call_ended: anyio.Event = field(default_factory=anyio.Event)

    async def run_stage(self) -> None:
        """Raises, once every child is reaped, unless all were accepted."""
        # Those that failed before come last, or enough of them would shut out the rest for good.
        tried = await run_sync(
            lambda: {id: Output(self.board.run, id).last_attempt() for id in self.board.missing}
        )
        queue = deque(sorted(tried, key=tried.__getitem__))

        async def lane() -> None:
            while queue and self._failed_in_a_row < _HOPELESS and not self._out_of_money():
                task = await run_sync(self.board.task, queue.popleft())
                if failure := await self._do(task):
                    self._failed[task.output.task_id] = failure
                    log.warning("task.failed", task=task.output.task_id, remedy=failure.remedy)
                self._failed_in_a_row = self._failed_in_a_row + 1 if failure else 0
                self.on_change()

        try:
            async with anyio.create_task_group() as lanes:
                for _ in range(min(self.concurrency, len(queue))):
                    lanes.start_soon(lane)
        except ExceptionGroup as group:
            raise as_error(group) from None
        if self.board.missing and self._out_of_money():
            raise CostLimit(
                f"The run has reached its --max-cost, at {format_cost(self.spent.cost)}.",
                "Resume it with a higher --max-cost, or with none.",
            )
        if self._failed:
            raise self._failure(len(queue))

    def _failure(self, untried: int) -> TasksFailed:
        failed = sorted(self._failed.items())
        lines = "".join(f"\n  {id}: {failure.message}" for id, failure in failed[:_NAMED])
        if untried:
            lines += f"\nAfter so many failures in a row, {untried:,} more were not tried."
        hint = next((failure.hint for _, failure in failed if failure.hint), "")
        return TasksFailed(
            f"{plural(len(failed), 'task')} could not be done:{lines}",
            hint or "Resume the run to try again, perhaps with another model.",
            tasks=[id for id, _ in failed],
        )

    async def _do(self, task: Task) -> CallFailure | None:
        """None if the task was accepted, or is left for want of money."""
        if await run_sync(self._take_leftover, task):
            return None
        prompt, tries, waits = task.prompt, 0, 0
        while await self._may_call():
            number, reply = await self._call(task, prompt)
            failure = reply.failure
            if failure is None:
                try:
                    await run_sync(self._accept, task, number, reply.text)
                    return None
                except OutputRefused as refusal:
                    failure = CallFailure("again", _first_fault(refusal))
                    prompt = await run_sync(self._mending, task, reply.text, refusal.message)
                    await run_sync(task.output.fail, number, refusal.message)
            elif failure.remedy == "again" and reply.text:
                prompt = await run_sync(self._mending, task, "", f"{failure.message}. Be brief.")
            waits += failure.remedy == "wait"
            tries += failure.remedy == "again"
            if failure.remedy == "stop" or waits > _WAITS:
                raise AnalystUnavailable(failure.message, failure.hint)
            if failure.remedy == "skip" or tries == _TRIES:
                return failure
            if reply.failure and not reply.text:
                # What holds up one call holds up all, so all of them pause.
                factor = min(2 ** (waits + tries - 1), _LONGEST_WAIT_FACTOR) * random.uniform(
                    1, 1.5
                )
                resume_at = anyio.current_time() + self.settings.backoff_seconds * factor
                self._paused_until = max(self._paused_until, resume_at)
                log.info("analyst.paused", task=task.output.task_id, waits=waits)
        return None

    def _out_of_money(self) -> bool:
        return self.max_cost is not None and self.spent.cost >= self.max_cost

    async def _may_call(self) -> bool:
        while not self._out_of_money():
            if anyio.current_time() < self._paused_until:
                await anyio.sleep_until(self._paused_until)
            elif self._calls_under_way and self._could_pass_the_limit():
                await self._call_ended.wait()
            else:
                return True
        return False

    def _could_pass_the_limit(self) -> bool:
        """Until one call has shown what they really cost, no second one starts."""
        return self.max_cost is not None and (
            not self._dearest or self.spent.cost + self._committed >= self.max_cost
        )

    async def _call(self, task: Task, prompt: str) -> tuple[int, Reply]:
        prices, tokens = self.analyst.prices, estimate_tokens(prompt)
        expected = prices.of(tokens, answer_tokens(tokens)) if prices else 0
        expected = max(expected, self._dearest)
        self._committed += expected
        self._calls_under_way += 1
        try:
            number = await run_sync(task.output.open_attempt, self.analyst.name)
            reply = await self.analyst.ask(prompt, self.child_marker)
            reply.spent.calls = 1
            self.spent += reply.spent
            self._dearest = max(self._dearest, reply.spent.cost)
        finally:
            self._committed -= expected
            self._calls_under_way -= 1
            self._call_ended.set()
            self._call_ended = anyio.Event()
        # What was paid for is kept, even if the run is being cancelled.
        with anyio.CancelScope(shield=True):
            await run_sync(self._keep, task, number, reply)
        return number, reply

    def _keep(self, task: Task, number: int, reply: Reply) -> None:
        attempt = Attempt(
            self.analyst.name,
            failure=reply.failure.message if reply.failure else None,
            model=reply.model or self.analyst.model,
            spent=reply.spent,
            delivery="proven",
            reuse_key=reuse_key(task, self.analyst.identity),
        )
        task.output.save_attempt(number, attempt)
        if reply.text:
            disk.write(task.output.attempt_path(number), reply.text.encode())

    def _accept(self, task: Task, number: int, text: str) -> None:
        attempt = task.output.attempt(number)
        accepted = Accepted(number, attempt.analyst, attempt.delivery, task.digests)
        accepted.model, accepted.reuse_key = attempt.model, attempt.reuse_key
        self.board.accept(task, text, accepted)

    def _take_leftover(self, task: Task) -> bool:
        """A whole answer that a crash kept from being checked."""
        number = task.output.last_attempt()
        path, attempt = task.output.attempt_path(number), task.output.attempt(number)
        if attempt.reuse_key is None or attempt.failure or not path.exists():
            return False
        try:
            self._accept(task, number, read_output(path, self.settings.max_output_bytes))
        except OutputRefused as refusal:
            task.output.fail(number, refusal.message)
            return False
        return True

    def _mending(self, task: Task, answer: str, refusal: str) -> str:
        """With the refused answer where there is room for it."""
        room = self.analyst.prompt_tokens or self.board.brief.task_tokens * 3 // 2
        for shown, faults in ((answer, refusal), ("", refusal), ("", refusal[:600])):
            prompt = task.prompt + render(
                "analysts/templates/mend.md.j2",
                answer=shown.split("\n") if shown else [],
                refusal=faults,
            )
            if estimate_tokens(prompt) <= room:
                break
        return prompt


def _first_fault(refusal: OutputRefused) -> str:
    first = refusal.details["faults"][0]
    return f"its answer was refused; line {first['line']}: {first['message'][:300]}"
