"""Sets each human prompt among what the agent did before and after it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from minerd.analysts.signals.human.sentences import own_sentences
from minerd.cut.passage import Passage
from minerd.findings.finding import Citation

_SLASH_COMMAND = re.compile(r"\s*/[\w:-]*(?:\s|$)")
_CARRY_ON = re.compile(
    r"(?:(?:ok|okay|k|yes|yeah|yep|y|sure|sorry|oops|please|pls|thanks|now|continue|proceed|resume"
    r"|go|on|ahead|carry|keep|going|retry|try|again|do|it|never|mind|nvm|weiter|continúa|continua"
    r"|continuar|continuez|продолжай|продолжить|继续|繼續|続けて|계속)\b\W*)+",
    re.IGNORECASE,
)
_LONGEST_CARRY_ON = 40
# Attached images make a prompt as much longer as a few words would.
_IMAGE_CHARACTERS = 19
_QUOTED_ANSWER_CHARACTERS = 400


@dataclass(slots=True)
class PromptTurn:
    """A prompt and the work that followed it. Work that began in an earlier task has no prompt."""

    prompt: Passage | None
    sentences: list[str] = field(default_factory=list)
    work: list[Passage] = field(default_factory=list)
    said: list[Passage] = field(default_factory=list)
    abort: Passage | None = None

    @property
    def text(self) -> str:
        return self.prompt.content if self.prompt else ""

    @property
    def has_images(self) -> bool:
        return self.prompt is not None and self.prompt.images > 0

    @property
    def length(self) -> int:
        return len(self.text) + (_IMAGE_CHARACTERS if self.has_images else 0)

    @property
    def last_words(self) -> str:
        return self.said[-1].content if self.said else ""

    @property
    def edits(self) -> list[Passage]:
        return [step for step in self.work if step.action in ("edit", "write")]

    @property
    def is_slash_command(self) -> bool:
        return _SLASH_COMMAND.match(self.text) is not None

    @property
    def is_bare_slash_command(self) -> bool:
        return self.is_slash_command and len(self.text.split()) == 1 and not self.has_images

    @property
    def only_carries_on(self) -> bool:
        if self.has_images or len(self.text) > _LONGEST_CARRY_ON:
            return False
        return _CARRY_ON.fullmatch(self.text.strip()) is not None

    def resends(self, earlier: "PromptTurn") -> bool:
        """Whether this is the earlier prompt again, perhaps touched up or added to."""
        if not earlier.sentences or not self.sentences:
            return False
        if self.sentences[0] == earlier.sentences[0]:
            return True
        old, new = set(earlier.sentences[0].lower().split()), set(self.sentences[0].lower().split())
        return len(old & new) >= 0.8 * len(old | new)

    def cite(self, sentence: str, *, context: bool = False) -> Citation:
        assert self.prompt is not None
        return Citation(self.prompt.label, sentence, context)

    def cite_answer(self) -> list[Citation]:
        """How the agent's closing message began, if the turn ended with one."""
        if not self.said or self.said[-1] is not self.work[-1]:
            return []
        opening = own_sentences(self.last_words[:_QUOTED_ANSWER_CHARACTERS].partition("\n")[0])
        return [Citation(self.said[-1].label, quote, context=True) for quote in opening[:1]]


def split_turns(passages: Sequence[Passage]) -> list[PromptTurn]:
    """The first turn never has a prompt; every later one does."""
    turns = [PromptTurn(None)]
    for passage in passages:
        turn = turns[-1]
        if passage.kind == "call":
            turn.work.append(passage)
        elif passage.speaker == "assistant" and passage.kind == "message":
            turn.work.append(passage)
            turn.said.append(passage)
        elif passage.speaker == "human" and passage.kind == "interruption":
            turn.abort = turn.abort or passage
        # The later parts of an oversized prompt begin in the middle of whatever was pasted.
        elif passage.speaker == "human" and passage.kind == "message" and not passage.continued:
            turns.append(PromptTurn(passage, own_sentences(passage.typed, turn.last_words)))
    return turns
