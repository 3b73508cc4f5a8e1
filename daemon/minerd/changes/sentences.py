"""The sentences of a rule. A paragraph may hold several rules, and a finding means one."""

import re
from collections.abc import Iterator

_CODE = re.compile(r"`[^`]*`")
# A bold label stands apart too, so that it stays when the sentence after it is replaced.
_GAP = re.compile(
    r"(?:(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?][\"'”’)*_]*|:\*\*|\*\*:)(\s+)|[。！？](\s*)"
)


def sentences(text: str) -> Iterator[slice]:
    """After a stray backtick, new words would have their code and their prose swapped. Such a text
    is therefore one sentence."""
    start, masked = 0, _CODE.sub(lambda code: "x" * len(code[0]), text)
    for gap in () if "`" in masked else _GAP.finditer(masked):
        yield slice(start, gap.start(gap.lastindex or 0))
        start = gap.end()
    if start < len(text):
        yield slice(start, len(text))


def closest(text: str, words: str) -> slice:
    """The sentence that has most of those words, and of several the first."""
    wanted = _terms(words)
    return max(sentences(text), key=lambda at: len(wanted & _terms(text[at])), default=slice(0, 0))


def says_less(words: str, than: str) -> bool:
    return _terms(words) < _terms(than)


def _terms(text: str) -> frozenset[str]:
    from minerd.analysts.signals.human.terms import terms_of  # The daemon starts sooner without.

    return terms_of(text)
