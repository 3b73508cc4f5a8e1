"""Has a model analyst do the missing tasks of one stage, several at once."""

from collections import deque
from dataclasses import dataclass, field

import anyio
from anyio.to_thread import run_sync

from minerd.analysts.analyst import RunAtWork
from minerd.analysts.earlier_answers import reuse_key
from minerd.base import disk
from minerd.base.concurrency import run_side_by_side
from minerd.base.logs import log
from minerd.base.templates import render
from minerd.cut.tokens import estimate_tokens
from minerd.llm.failures import CallFailure
from minerd.llm.reply import LanguageModel, Reply
from minerd.llm.retries import Retries
from minerd.llm.usage import total
from minerd.tasks.attempts import (
    AttemptRecord,
    fail_attempt,
    open_attempt,
    read_attempt,
    save_attempt,
)
from minerd.tasks.outputs import Accepted, Output, read_output
from minerd.tasks.prompts import answer_tokens
from minerd.tasks.task import Task
from minerd_protocol._remedies import option, remedy
from minerd_protocol._wording.formats import format_cost, plural
from minerd_protocol.errors import AnalystUnavailable, CostLimit, OutputRefused, TasksFailed
from minerd_protocol.run import Usage

_WAITS = 8
# So many failed tasks with no success between them are the analyst's fault, not the tasks'.
_HOPELESS = 10
_NAMED = 10


@dataclass
class Dispatcher:
    """Keeps to the run's concurrency and cost limit, and pauses all calls when one is held up."""

    run: RunAtWork
    llm: LanguageModel
    analyst: str  # The name that each attempt records.
    usage: Usage
    _failed: dict[str, CallFailure] = field(default_factory=dict)
    _failed_in_a_row: int = 0
    _paused_until: float = 0
    _committed: float = 0  # What the calls under way are expected to cost.
    _dearest: float = 0
    _unpriced: bool = False  # A call has cost an unknown amount.
    _calls_under_way: int = 0
    _call_ended: anyio.Event = field(default_factory=anyio.Event)

    async def run_stage(self) -> None:
        """Raises, once every child is reaped, unless all were accepted."""
        self._report_progress()
        # Those that failed before come last, or enough of them would shut out the rest for good.
        tried = await run_sync(
            lambda: {
                id: Output(self.run.board.run, id).last_attempt() for id in self.run.board.missing
            }
        )
        queue = deque(sorted(tried, key=tried.__getitem__))

        async def lane() -> None:
            while queue and self._failed_in_a_row < _HOPELESS and not self._out_of_money():
                task = await run_sync(self.run.board.task, queue.popleft())
                if failure := await self._do(task):
                    self._failed[task.output.task_id] = failure
                    log.warning(
                        "task.failed",
                        run_id=self.run.id,
                        task=task.output.task_id,
                        next_step=failure.next_step,
                    )
                self._failed_in_a_row = self._failed_in_a_row + 1 if failure else 0
                self._report_progress()

        await run_side_by_side(min(self.run.options.concurrency, len(queue)), lane)
        if self.run.board.missing and self._out_of_money():
            if self._unpriced:
                raise CostLimit(
                    "The cost of a call is unknown, so the cost limit cannot be kept.",
                    remedy(
                        "Resume with another {}, or no {}.", option("model"), option("max-cost")
                    ),
                )
            raise CostLimit(
                f"The run has reached its cost limit, at {format_cost(self.usage.cost)}.",
                remedy("Resume it with a higher {}, or with none.", option("max-cost")),
            )
        if self._failed:
            raise self._failure(len(queue))

    def _report_progress(self) -> None:
        board = self.run.board
        self.run.note_usage(self.usage)
        if board.round:
            planned = len(board.round.tasks)
            self.run.report("synthesis", planned - len(board.missing), planned)
        else:
            self.run.count_done(board.analysed)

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
        prompt = await run_sync(lambda: task.prompt)
        retries = Retries(self.run.settings.backoff_seconds, patient_waits=_WAITS)
        while await self._may_call():
            number, reply = await self._call(task, prompt)
            failure = reply.failure
            if failure is None:
                try:
                    await run_sync(self._accept, task, number, reply.text)
                    return None
                except OutputRefused as refusal:
                    failure = CallFailure("again", _first_fault(refusal))
                    prompt = await run_sync(self._prompt_to_fix, task, reply.text, refusal.message)
                    await run_sync(fail_attempt, task.output, number, refusal.message)
            elif failure.next_step == "again" and reply.text:
                prompt = await run_sync(
                    self._prompt_to_fix, task, "", f"{failure.message}. Be brief."
                )
            if not retries.allow(failure):
                if failure.next_step in ("stop", "wait"):
                    raise AnalystUnavailable(failure.message, failure.hint)
                return failure
            if reply.failure and not reply.text:
                # What holds up one call holds up all, so all of them pause.
                self._paused_until = max(self._paused_until, anyio.current_time() + retries.pause())
                log.info(
                    "analyst.paused",
                    run_id=self.run.id,
                    task=task.output.task_id,
                    waits=retries.waits,
                )
        return None

    def _out_of_money(self) -> bool:
        limit = self.run.options.max_cost
        return limit is not None and (self._unpriced or self.usage.cost >= limit)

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
        return self.run.options.max_cost is not None and (
            not self._dearest or self.usage.cost + self._committed >= self.run.options.max_cost
        )

    async def _call(self, task: Task, prompt: str) -> tuple[int, Reply]:
        prices, tokens = self.llm.prices, estimate_tokens(prompt)
        expected = prices.of(tokens, answer_tokens(tokens)) if prices else 0
        expected = max(expected, self._dearest)
        self._committed += expected
        self._calls_under_way += 1
        try:
            number = await run_sync(open_attempt, task.output, self.analyst)
            reply = await self.llm.ask(prompt, self.run.child_marker)
            self.usage = total([self.usage, reply.usage])
            self._dearest = max(self._dearest, reply.usage.cost)
            self._unpriced |= bool(reply.usage.unpriced)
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
        attempt = AttemptRecord(
            self.analyst,
            failure=reply.failure.message if reply.failure else None,
            model=reply.model or self.llm.model,
            usage=reply.usage,
            delivery="proven",
            reuse_key=reuse_key(task, self.llm.identity),
        )
        save_attempt(task.output, number, attempt)
        if reply.text:
            disk.write(task.output.attempt_path(number), reply.text.encode())

    def _accept(self, task: Task, number: int, text: str) -> None:
        attempt = read_attempt(task.output, number)
        accepted = Accepted(number, attempt.analyst, attempt.delivery, task.digests)
        accepted.model, accepted.reuse_key = attempt.model, attempt.reuse_key
        self.run.board.accept(task, text, accepted)

    def _take_leftover(self, task: Task) -> bool:
        """A whole answer that a crash kept from being checked."""
        number = task.output.last_attempt()
        path, attempt = task.output.attempt_path(number), read_attempt(task.output, number)
        if attempt.reuse_key is None or attempt.failure or not path.exists():
            return False
        try:
            self._accept(task, number, read_output(path, self.run.settings.max_output_bytes))
        except OutputRefused as refusal:
            fail_attempt(task.output, number, refusal.message)
            return False
        return True

    def _prompt_to_fix(self, task: Task, answer: str, refusal: str) -> str:
        """With the refused answer where there is room for it."""
        room = self.llm.prompt_tokens or self.run.board.brief.task_tokens * 3 // 2
        for shown, faults in ((answer, refusal), ("", refusal), ("", refusal[:600])):
            prompt = task.prompt + render(
                "analysts/templates/fix.md.j2",
                answer=shown.split("\n") if shown else [],
                refusal=faults,
            )
            if estimate_tokens(prompt) <= room:
                break
        return prompt


def _first_fault(refusal: OutputRefused) -> str:
    """Up to its first quotation, which is history. The attempt's record has all of it."""
    first = refusal.details["faults"][0]
    fault = first["message"].partition(': "')[0].removesuffix(" The nearest text there is")
    return f"its answer was refused; line {first['line']}: {fault[:300]}"
