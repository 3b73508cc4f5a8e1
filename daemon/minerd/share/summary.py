"""Has a model write the human summary: in one call, or from notes that are merged in rounds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import anyio
from anyio.to_thread import run_sync

from minerd.base.concurrency import run_side_by_side
from minerd.base.settings import Settings
from minerd.cut.text import clean
from minerd.cut.tokens import estimate_tokens
from minerd.findings.quotes import mark_unverified, occurs
from minerd.llm.failures import CallFailure
from minerd.llm.reply import LanguageModel
from minerd.llm.retries import Retries
from minerd.llm.usage import total
from minerd.share.prompts import prompt
from minerd_protocol._remedies import by_host, remedy
from minerd_protocol.base import Progress
from minerd_protocol.errors import AnalystUnavailable
from minerd_protocol.run import Usage
from minerd_protocol.share import HumanCounts, HumanSummary, Overview

_INSTRUCTION_TOKENS = 800
_LEAST_ROOM = 2000
_ASSUMED_ROOM = 24_000  # Where the context window is unknown.
_ANSWER_TOKENS = 500
_NOTE_HEADING_TOKENS = 20
# The tool that asks for a summary cannot choose the model.
_LARGER_MODEL = remedy(
    "{}.",
    by_host(terminal="Choose a larger --model", tools="The user can choose a larger default model"),
)
_OTHER_MODEL = by_host(terminal="another --model", tools="another default model")


def room_in(llm: LanguageModel) -> int:
    """The tokens of conversation or notes that one call can take."""
    room = (llm.task_tokens or _ASSUMED_ROOM) - _INSTRUCTION_TOKENS
    if room < _LEAST_ROOM:
        message = f"The context window of {llm.model} is too small for a summary."
        raise AnalystUnavailable(message, _LARGER_MODEL)
    return room


@dataclass
class Summariser:
    llm: LanguageModel
    overview: Overview
    snippets: list[str]
    settings: Settings
    _usages: list[Usage] = field(default_factory=list)
    _answered_by: str | None = None

    def estimate(self) -> tuple[int, float | None]:
        """The tokens that will be sent, and what the calls will cost. Blocks."""
        notes = len(self.snippets) if len(self.snippets) > 1 else 0
        sent = sum(map(estimate_tokens, self.snippets)) + notes * _ANSWER_TOKENS
        sent += (notes + 1) * _INSTRUCTION_TOKENS
        prices = self.llm.prices
        return sent, prices.of(sent, (notes + 1) * _ANSWER_TOKENS) if prices else None

    async def write(self, notify: Callable[[Progress], None]) -> HumanSummary:
        groups: Sequence[Sequence[str]] = [[snippet] for snippet in self.snippets]
        rounds, done = 1, 0

        def advance(expected: int, calls: int = 1) -> None:
            nonlocal done
            done += calls
            notify(Progress(phase="analysis", done=done, total=expected))

        while len(groups) > 1:
            expected = done + len(groups) + 1
            advance(expected, 0)
            notes = await self._notes(groups, rounds > 1, partial(advance, expected))
            groups, rounds = _grouped(notes, room_in(self.llm)), rounds + 1
        advance(done + 1, 0)
        text = await self._ask(groups[0], from_notes=rounds > 1, counts=self.overview.counts)
        advance(done + 1)
        return HumanSummary(
            **dict(self.overview),
            text=await run_sync(self._checked, text),
            model=self._answered_by or self.llm.model,
            rounds=rounds,
            usage=total(self._usages),
        )

    def _checked(self, text: str) -> str:
        conversation = "".join(self.snippets)
        return mark_unverified(text, lambda quote: occurs(quote, conversation))

    async def _notes(
        self, groups: Sequence[Sequence[str]], from_notes: bool, on_done: Callable[[], None]
    ) -> list[str]:
        notes = [""] * len(groups)
        waiting = enumerate(groups)

        async def lane() -> None:
            for position, group in waiting:
                place = f"{position + 1} of {len(groups)}"
                notes[position] = await self._ask(group, from_notes=from_notes, place=place)
                on_done()

        await run_side_by_side(min(self.settings.concurrency, len(groups)), lane)
        return notes

    async def _ask(
        self,
        material: Sequence[str],
        *,
        from_notes: bool,
        counts: HumanCounts | None = None,
        place: str = "",
    ) -> str:
        question = await run_sync(
            partial(prompt, material, from_notes=from_notes, counts=counts, place=place)
        )
        retries, demand = Retries(self.settings.backoff_seconds), ""
        while True:
            reply = await self.llm.ask(question + demand, None)
            self._usages.append(reply.usage)
            text, failure = clean(reply.text).strip(), reply.failure
            # Any two notes must fit into one call, or the rounds might never end.
            if not failure and not counts and 2 * _cost(text) > room_in(self.llm):
                failure = CallFailure("again", "The model's notes are too long to be merged")
            if not failure:
                self._answered_by = reply.model
                return text
            if not retries.allow(failure):
                raise self._failure(failure)
            if text:
                demand = "\n\nAn earlier answer was far too long. Keep to the limit."
            else:
                await anyio.sleep(retries.pause())

    def _failure(self, failure: CallFailure) -> AnalystUnavailable:
        # The hints for these two name flags of a run.
        hints = {
            "skip": _LARGER_MODEL,
            "wait": remedy("Try again later, or with {}.", _OTHER_MODEL),
        }
        return AnalystUnavailable(
            f"{self.llm.model} wrote no summary. {failure.message}",
            hints.get(failure.next_step)
            or failure.hint
            or remedy("Try again, perhaps with {}.", _OTHER_MODEL),
        )


def _cost(note: str) -> int:
    return estimate_tokens(note) + 2 * note.count("\n") + _NOTE_HEADING_TOKENS


def _grouped(notes: Sequence[str], room: int) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    filled = 0
    for note in notes:
        if filled + _cost(note) > room:
            groups.append([])
            filled = 0
        groups[-1].append(note)
        filled += _cost(note)
    return groups
