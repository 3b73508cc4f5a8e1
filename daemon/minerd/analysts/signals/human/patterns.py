"""Many patterns tried against a sentence in one linear pass."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar

import re2

Meaning = TypeVar("Meaning")

# Words that open a sentence without changing what it says.
_OPENERS = (
    "ok|okay|alright|so+|and|but|also|now|then|first|next|well|hm+|u[hm]+|oh|ah|hey|dude|btw"
    "|yes|yeah|yep|great|good|thanks|please|pls|just|actually|wait|sorry|e+h+|haha|lol|man"
)
START = rf"(?:^|[.!?;:] |^[-*] )(?:(?:{_OPENERS})[,.!]* )*"
# RE2's \b knows only ASCII, so words of other alphabets are bounded by these.
BEFORE = r"(?:^|[ ,.;:!?¿¡(])"
AFTER = r"(?:$|[ ,.;:!?)])"

# Annoyed people type fast, and the commonest slip is two letters swapped.
_OFTEN_TYPED = "again didnt doesnt forgot havent instead read remove revert should still wrong"
_SLIPS = {
    word[:at] + word[at + 1] + word[at] + word[at + 2 :]: word
    for word in _OFTEN_TYPED.split()
    for at in range(len(word) - 1)
}


def plain(sentence: str) -> str:
    """The form that patterns are written for: lower case, with "dont" for "don't"."""
    text = sentence.lower().replace("'", "").replace("’", "").replace("`", "").replace("*", "")
    words = (text := text.replace("´", "")).split(" ")
    return text if _SLIPS.keys().isdisjoint(words) else " ".join(map(_SLIPS.get, words, words))


class Patterns(Generic[Meaning]):
    """RE2 patterns, each with what a match means. They are compiled when first used."""

    def __init__(self, rows: Iterable[tuple[str, Meaning]]) -> None:
        self._rows = list(rows)

    @cached_property
    def _compiled(self) -> Any:
        compiled = re2.Set.SearchSet()
        for pattern, _ in self._rows:
            compiled.Add(pattern)
        compiled.Compile()
        return compiled

    def matching(self, text: str) -> list[Meaning]:
        """The meanings of the patterns found in `text`, in the order of the rows."""
        # Histories hold lone surrogates, which RE2 would refuse to encode.
        found = self._compiled.Match(text.encode(errors="replace"))
        return [self._rows[index][1] for index in sorted(found)] if found else []
