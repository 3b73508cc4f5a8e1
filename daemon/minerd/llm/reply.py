"""What minerd needs of a language model, and what one call to it can come to."""

from dataclasses import dataclass, field
from typing import Protocol

from minerd.base.prices import Prices
from minerd.llm.failures import CallFailure
from minerd.llm.usage import usage_of
from minerd.processes.children import ChildMarker
from minerd_protocol.run import Terms, Usage


@dataclass
class Reply:
    text: str = ""
    failure: CallFailure | None = None
    model: str | None = None  # The one that answered, where that is known.
    usage: Usage = field(default_factory=lambda: usage_of(calls=1))


class LanguageModel(Protocol):
    model: str  # The name that people see.
    identity: str  # All that makes its answers differ from another's.
    prices: Prices | None = None
    terms: Terms | None = None
    prompt_tokens: int | None = None  # The most that leave room for an answer.
    answer_tokens: int | None = None  # The most that it writes.
    task_tokens: int | None = None  # The most that also leave room to have an answer mended.

    async def ask(self, prompt: str, child_marker: ChildMarker | None) -> Reply: ...

    def tells_cost(self) -> bool:
        return self.prices is not None

    def set_window(self, window: int, answer_tokens: int) -> None:
        room = min(answer_tokens, window // 5)
        self.prompt_tokens, self.task_tokens = window - room, window - 2 * room
        self.answer_tokens = answer_tokens
