"""Tells a person's own sentences from the logs, code and tables pasted around them."""

import re
from collections.abc import Iterator

from minerd.cut.speaker.pastes import is_program_line

# People write above and below what they paste, so only the ends of a long message are read.
_END_CHARACTERS = 2000
_END_SENTENCES = 8
_LONGEST_QUOTE = 240
_LONGEST_IN_TITLE = 90
# A shorter piece stays with its neighbour: it would neither read well nor verify as a quote.
_SHORTEST_QUOTE = 20
_SHORTEST_ECHO = 30
_FENCE = "```"

_HEADING = re.compile(r"\s*#{1,6} ")
# It opens with the mark, not with a look back at it, so that the search can skip to the next one.
_SENTENCE_END = re.compile(r"[.!?。！？](?<!\.\.)(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)((?<=[。！？])| )")
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)]) ")
_LETTER = re.compile(r"[^\W\d_]")


def own_sentences(text: str, replying_to: str = "") -> list[str]:
    """The prose of `text`, each piece fit to be quoted, less what it copies from `replying_to`."""
    sentences: list[str] = []
    for line in _unfenced_lines(text):
        if is_program_line(line) or _HEADING.match(line) or not _LETTER.search(line):
            continue
        line = " ".join(line.split())
        if len(line) >= _SHORTEST_QUOTE and (bullet := _BULLET.match(line)):
            line = line[bullet.end() :]
        if len(line) < _SHORTEST_ECHO or line not in replying_to:
            sentences.extend(shorten(piece, _LONGEST_QUOTE, "") for piece in _split(line))
    del sentences[_END_SENTENCES:-_END_SENTENCES]
    return sentences


def shorten(sentence: str, limit: int, mark: str = "…") -> str:
    if len(sentence) <= limit:
        return sentence
    space = sentence.rfind(" ", limit // 2, limit)
    return sentence[: space if space > 0 else limit] + mark


def quoted(sentence: str) -> str:
    """The sentence as it stands in a title."""
    return f"“{shorten(sentence, _LONGEST_IN_TITLE)}”"


def _unfenced_lines(text: str) -> Iterator[str]:
    parts = [(text, False)]
    if len(text) > 2 * _END_CHARACTERS:
        tail = text[-_END_CHARACTERS:].partition("\n")[2]
        head = text[:_END_CHARACTERS]
        if len(head) - head.rfind("\n") < _SHORTEST_QUOTE:
            head = head.rpartition("\n")[0]
        parts = [(head, False), (tail, text.count(_FENCE, 0, len(text) - len(tail)) % 2 == 1)]
    for part, fenced in parts:
        for line in part.split("\n"):
            if line.count(_FENCE) % 2:
                lead = line.partition(_FENCE)[0]
                if not fenced and len(lead.strip()) >= _SHORTEST_QUOTE:
                    yield lead
                fenced = not fenced
            elif line and not fenced:
                yield line


def _split(line: str) -> Iterator[str]:
    start = 0
    if len(line) >= 2 * _SHORTEST_QUOTE:
        for end in _SENTENCE_END.finditer(line):
            if min(end.start(1) - start, len(line) - end.end()) >= _SHORTEST_QUOTE:
                yield line[start : end.start(1)].strip()
                start = end.end()
    yield line[start:].strip()
