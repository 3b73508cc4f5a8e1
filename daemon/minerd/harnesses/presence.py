"""Tells a script's prompts from those that a person gave through a front end or a shell.

Both have the same marks, so they are a script's unless the session shows that someone is there.
That can come later. Until then they are in doubt, and their cycles are the same either way.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from minerd.harnesses.entry import Entry

Way = Literal["front end", "library", "shell"]
# A reply that comes sooner is a script's. Most front ends are built on a TypeScript SDK, and may
# queue what is typed. From a shell, each prompt first has to start the harness.
_TIME_TO_REPLY: dict[Way, int] = {"front end": 0, "library": 5000, "shell": 20_000}

_FRONT_END_WRAPPER = re.compile(r"\s*<system[_-]instruction")
# What goes into a script is written with more care than a line of chat, and nobody says "I" in it.
_CHAT_SPELLING = re.compile(
    r"(?<!\S)(?:i(?:'m|'d|'ve|'ll|m|ve| (?!in\b|is\b)[a-z]{2,})|lets|pls|plz|btw|idk|hm+)\b"
)
_CHAT_OPENING = re.compile(
    r"\s*(?:(?:hey|hi|ok|okay|so|oh|ugh|no|why|let's)\b[ ,]|(?:can|could|should) (?:you|we) )"
    r"|\s*[a-z][^\n]*(?:\?\s*\Z|\b(?:I|we|my)\b)"
)
_OPENING_CHARACTERS = 300


def is_offhand(text: str) -> bool:
    """Only its opening tells, since a script may pass on what somebody else wrote."""
    opening = text.lstrip()[:_OPENING_CHARACTERS].partition("\n")[0].partition(":")[0]
    return bool(_CHAT_OPENING.match(opening) or _CHAT_SPELLING.search(opening.partition('"')[0]))


@dataclass(slots=True)
class Presence:
    shown: bool = False
    way: Way | None = None  # The last prompt in doubt came so.
    doubted: list[Entry] = field(default_factory=list)

    def hear(self, prompt: Entry, way: Way | None, pause: int, *, marked: bool = False) -> None:
        """`way` is None for the harness's own screen. `pause` is the time since the last response.
        `marked` is whether the file says that a person wrote it."""
        if way is None:
            self.give_up()
            return
        is_reply = self.way is not None and max(pause, 0) >= _TIME_TO_REPLY[way]
        is_loop = bool(self.doubted) and _wording(self.doubted[-1]) == _wording(prompt)
        self.shown = (
            self.shown
            or marked
            or (is_reply and not is_loop)
            or bool(prompt.in_dialog or prompt.about or prompt.pasted or prompt.images)
            or _FRONT_END_WRAPPER.match(prompt.text) is not None
            or is_offhand(prompt.text)
        )
        self.way = way
        self.doubted = [] if self.shown else [*self.doubted, prompt]

    def interrupted(self) -> None:
        """A front end has a button for that. In a shell, one can as well interrupt a script."""
        if self.doubted and self.way == "front end":
            self.shown, self.doubted = True, []

    def presume_script(self) -> None:
        for prompt in self.doubted:
            disown(prompt)

    def give_up(self) -> None:
        """Wait for no sign any longer."""
        self.presume_script()
        self.doubted = []


def disown(prompt: Entry) -> None:
    """Make it a program's. Nobody pressed a key, so what a key would stand for is its text."""
    prompt.kind = "prompt"
    if prompt.injected and (prompt.picked or prompt.text == f"/{prompt.slash_command}"):
        prompt.text, prompt.injected, prompt.slash_command = prompt.injected, "", ""
    prompt.picked = False


def _wording(prompt: Entry) -> list[str]:
    """A loop may number its prompts."""
    return [word for word in prompt.text.split() if not any(map(str.isdigit, word))]
