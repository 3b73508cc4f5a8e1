"""Finds a quote in a passage, ignoring only what cannot change its meaning."""

import difflib
import re
import unicodedata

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


def locate(quote: str, text: str) -> str | None:
    """The quote as the text itself has it, on one line. None if the text does not have it."""
    if not quote.translate(_FOLD):
        return None
    if quote in text:
        return " ".join(quote.split())
    text, quote = (unicodedata.normalize("NFC", part) for part in (text, quote))
    folded = text.translate(_FOLD)
    unescaped = quote.replace('\\"', '"')
    for fragments in ([quote], [unescaped], _ELLIPSIS.split(unescaped)):
        if spans := _spans([part.translate(_FOLD) for part in fragments], folded):
            kept = [at for at, char in enumerate(text) if _FOLD.get(ord(char), 0) is not None]
            pieces = (text[kept[start] : kept[end - 1] + 1] for start, end in spans)
            return " ".join(" … ".join(pieces).split())
    return None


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
