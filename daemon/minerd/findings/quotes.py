"""Finds a quote in a passage, ignoring only what cannot change its meaning.

Stored runs are verified with this, so it must go on finding whatever it has found, as it was.
"""

import difflib
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

SHORTEST = 12
# Shorter pieces could spell anything out of any long text.
_SHORTEST_FRAGMENT = 3

_MARKUP = "`*_"
_QUOTATION_MARKS = "'‘’‚‛“”„‟«»‹›「」『』"
_BLANKS = "".join(chr(code) for code in range(0x3001) if chr(code).isspace())
_FOLD = str.maketrans(_QUOTATION_MARKS, '"' * len(_QUOTATION_MARKS), _MARKUP + _BLANKS)
_UNMARK = str.maketrans("", "", _MARKUP)
_ELLIPSIS = re.compile(r"\[?(?:…|\.\.\.)\]?")
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[。！？])|\n")
_END_MARKS = ".!?…。！？"
_NEAREST_SEARCH = 20_000
_UNVERIFIED = " (unverified)"
_CLAIMED = re.compile(
    r'(?:["“]([^"“”\n]{1,500})["”]|\b\d[\d,]{0,9} (?:times|sessions|occurrences)\b)'
    r"( \(unverified\))?"
)


def locate(quote: str, text: str) -> str | None:
    """The quote as the text itself has it, on one line. None if the text does not have it."""
    if not quote.translate(_FOLD):
        return None
    if quote in text:
        return " ".join(quote.split())
    text, quote = (unicodedata.normalize("NFC", part) for part in (text, quote))
    folded = text.translate(_FOLD)
    unescaped = quote.replace('\\"', '"')
    unstopped = unescaped.removesuffix(".")  # Models end a quote as they would a sentence.
    for fragments in ([quote], [unescaped], [unstopped], _ELLIPSIS.split(unescaped)):
        if spans := _spans([part.translate(_FOLD) for part in fragments], folded):
            kept = _kept(text)
            pieces = (text[kept[start] : kept[end - 1] + 1] for start, end in spans)
            return " ".join(" … ".join(pieces).split())
    return None


def places(quote: str, text: str) -> tuple[str, list[tuple[int, int]]]:
    """Where a quote that `locate` gave stands in the text, which may have to be normalised."""
    if (start := text.find(quote)) >= 0:
        return text, [(start, start + len(quote))]
    text, quote = (unicodedata.normalize("NFC", part) for part in (text, quote))
    folded, kept = text.translate(_FOLD), _kept(text)
    whole, fragments = [quote.translate(_FOLD)], [f.translate(_FOLD) for f in quote.split(" … ")]
    spans = _spans(whole, folded) or _spans(fragments, folded)
    return text, [(kept[start], kept[end - 1] + 1) for start, end in spans]


def _kept(text: str) -> list[int]:
    """The position in the text of each character that folding keeps."""
    return [at for at, char in enumerate(text) if _FOLD.get(ord(char), 0) is not None]


def occurs(quote: str, text: str) -> bool:
    return bool(
        _spans([part.translate(_FOLD) for part in _ELLIPSIS.split(quote.lower())], _folded(text))
    )


@lru_cache(maxsize=4)
def _folded(text: str) -> str:
    return text.lower().translate(_FOLD)


def _spans(fragments: list[str], folded: str) -> list[tuple[int, int]]:
    fragments = [fragment for fragment in fragments if fragment]
    spans, position = [], 0
    for fragment in fragments:
        start = folded.find(fragment, position)
        if start < 0 or (len(fragments) > 1 and len(fragment) < _SHORTEST_FRAGMENT):
            return []
        position = start + len(fragment)
        spans.append((start, position))
    return spans


def is_long_enough(quote: str, text: str) -> bool:
    if len(" ".join(quote.replace(" … ", "").translate(_UNMARK).split())) >= SHORTEST:
        return True
    bare = quote.translate(_FOLD).rstrip(_END_MARKS)
    wholes = [*text.split("\n"), *_SENTENCE_END.split(text)]
    return any(bare == whole.translate(_FOLD).rstrip(_END_MARKS) for whole in wholes)


def nearest(quote: str, text: str) -> str:
    """The stretch of the text that is most like the quote."""
    text, quote = " ".join(text[:_NEAREST_SEARCH].split()), quote[:300]
    match = difflib.SequenceMatcher(None, text, quote, autojunk=False).find_longest_match()
    start = text.rfind(" ", 0, max(0, match.a - match.b) + 1) + 1
    end = text.find(" ", start + len(quote))
    return text[start : end if end > 0 else None][:400]


def mark_unverified(prose: str, is_real: Callable[[str], bool]) -> str:
    """Prose is the analyst's own. A quotation or a count in it must not pass for a checked one."""

    def mark(found: re.Match[str]) -> str:
        quoted = (found[1] or "").strip(" .,;:!?")
        harmless = found[1] is not None and (len(quoted.split()) < 3 or is_real(quoted))
        return found[0] if harmless or found[2] else f"{found[0]}{_UNVERIFIED}"

    return _CLAIMED.sub(mark, prose)
