"""Tidies the human's words into a title, a rule or a name, and adds none of its own."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from minerd.analysts.signals.human.terms import terms_of

LINK_MARK = "<link>"

_LONGEST_NAME = 60
_ADDRESS = re.compile(r"\[[^\[\]]*\]\(\w+://[^()\s]*\)|\b\w{1,12}://[!-~]*[\w/]", re.ASCII)
_NUMBER = re.compile(r"(?<![\w./:-])(?:v?\d+(?:\.\d+)+|#?\d{2,})(?![\w/:-]|\.\w)", re.ASCII)
_LOOSE_END = re.compile(
    r"(?:[ .,;:!?。、！？]|\b(?:then|so|and|to do|please|pls|again|too|i said))*$", re.IGNORECASE
)
_PREPOSITION = re.compile(r" (?:against|onto|on|for|to|in|into|with|from|if|before|after) ")
# A command or a path keeps its case.
_PLAIN_WORD = re.compile(r"[^\W\d_\u3040-\u9fff]+(?:['’]\w+)?(?:,? |$)")


def generaliser(wordings: Sequence[str]) -> Callable[[str], str]:
    """What changes from one of the wordings to the next gives way to a placeholder."""
    times = Counter(number for words in wordings for number in set(_NUMBER.findall(words)))

    def placeholder(number: re.Match[str]) -> str:
        return number[0] if 2 * times[number[0]] > len(wordings) else "<number>"

    return lambda words: trimmed(_NUMBER.sub(placeholder, _ADDRESS.sub(LINK_MARK, words)))


def speller(wordings: Iterable[str]) -> Callable[[str], int]:
    """Scores a wording by how often its rarest word is used. One with a typo scores least."""
    times = Counter(word for words in wordings for word in set(re.findall(r"\w+", words.lower())))
    return lambda words: min((times[w] for w in re.findall(r"\w+", words.lower())), default=0)


def trimmed(words: str) -> str:
    return _LOOSE_END.sub("", words, 1) or words


def as_sentence(words: str) -> str:
    words = trimmed(words)
    if _PLAIN_WORD.match(words):
        words = words[0].upper() + words[1:]
    return words + ("。" if "\u3040" <= words[-1] <= "\u9fff" else ".")


def skill_name(steps: Sequence[str]) -> str:
    """The first and the last step make it. It is ASCII, and so empty for another script."""
    words = _gist(steps[0]) + _gist(steps[-1]) if len(steps) > 1 else _named(steps[0])[:3]
    return "-".join(dict.fromkeys(words))[:_LONGEST_NAME].rstrip("-")


def _gist(step: str) -> list[str]:
    """Its verb, and the thing that it is done to."""
    words = _named(_PREPOSITION.split(step)[0])
    words = words if len(words) > 1 else _named(step)
    return words[:1] + words[-1:]


def _named(words: str) -> list[str]:
    return list(filter(terms_of, re.findall("[a-z0-9]+", re.sub("<.*?>", "", words.lower()))))
