"""Adds, rewords and removes a rule in the bytes of an instruction file. All others stay."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise, starmap

from markdown_it import MarkdownIt

from minerd.changes.sentences import closest, sentences

HEADING = "## Lessons from past sessions"
_PARSER = MarkdownIt("commonmark").disable("inline")
_ITEM = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+]|\d{1,9}[.)])\s+(?:\[[ xX]\]\s+)?)?")
_BULLET = re.compile(r"[-*+] ")
_HEADING = re.compile(r" {0,3}#{1,6}\s")
_OTHER_BLOCK = re.compile(r"\s*(?:#|\||```|~~~|<|---|$)")
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"'”’)*_`]*$")
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:).*?\n---\n", re.S)


class Lines:
    """The lines of a file, each with its own ending. Bytes that are not UTF-8 pass through."""

    def __init__(self, data: bytes) -> None:
        self._mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self._lines = data[len(self._mark) :].splitlines(keepends=True)
        endings = Counter(line[len(line.rstrip(b"\r\n")) :] for line in self._lines)
        del endings[b""]
        self._ending = endings.most_common(1)[0][0] if endings else b"\n"
        self.texts = [line.rstrip(b"\r\n").decode(errors="surrogateescape") for line in self._lines]

    def spliced(self, span: range, texts: Sequence[str]) -> bytes:
        head, tail = self._lines[: span.start], self._lines[span.stop :]
        new = [text.encode(errors="surrogateescape") + self._ending for text in texts]
        if new and head and not head[-1].endswith((b"\r", b"\n")):
            new.insert(0, self._ending)
        return b"".join([self._mark, *head, *new, *tail])

    def find(self, texts: Sequence[str]) -> list[range]:
        spans = (range(at, at + len(texts)) for at in range(len(self.texts) - len(texts) + 1))
        return [span for span in spans if self.texts[span.start : span.stop] == list(texts)]

    def rule_at(self, index: int) -> range:
        """The line, with those over which its sentence is wrapped."""
        start, stop = index, index + 1
        while start and self._goes_on(start):
            start -= 1
        while stop < len(self.texts) and self._goes_on(stop):
            stop += 1
        return range(start, stop)

    def says(self, words: str) -> bool:
        first = gist(words).partition(" ")[0]
        starts = [at for at in range(len(self.texts)) if not (at and self._goes_on(at))]
        wrapped = map(self.text_of, starmap(range, pairwise([*starts, len(self.texts)])))
        texts = chain(self.texts, wrapped)
        return any(has_rule(text, words) for text in texts if first in text.casefold())

    def text_of(self, span: range) -> str:
        """Without its list marker."""
        text = "\n".join(self.texts[span.start : span.stop])
        return text[len(_marker(text)) :]

    def _goes_on(self, index: int) -> bool:
        before, text = self.texts[index - 1], self.texts[index]
        if _OTHER_BLOCK.match(before) or _OTHER_BLOCK.match(text) or _marker(text).strip():
            return False
        is_wrapped = text[0].isspace() or text[0].islower()
        return is_wrapped and not _SENTENCE_END.search(before.rstrip())


def gist(line: str) -> str:
    return " ".join(line[len(_marker(line)) :].casefold().split()).rstrip(".!。")


def has_rule(text: str, words: str) -> bool:
    """Whether the words are whole sentences of the text."""
    whole, part = ([gist(each[at]) for at in sentences(each)] for each in map(gist, (text, words)))
    return bool(part) and any(whole[at : at + len(part)] == part for at in range(len(whole)))


def with_rule(data: bytes, words: str) -> bytes:
    """At the end, under a heading of minerd's own where another would seem to govern it."""
    lines = Lines(data)
    texts, rule = lines.texts, _bullet(lines) + words
    if HEADING in texts:
        start = texts.index(HEADING) + 1
        end = next((at for at in range(start, len(texts)) if _HEADING.match(texts[at])), len(texts))
        items = (at + 1 for at in reversed(range(start, end)) if _BULLET.match(texts[at]))
        if (at := next(items, None)) is None:
            return _inserted(lines, start, [rule])
        while at < end and texts[at][:1].isspace() and texts[at].strip():
            at += 1
        return lines.spliced(range(at, at), [rule])
    if _ends_inside_a_block(texts):
        return with_rule_on_top(data, words)
    headings = list(filter(_HEADING.match, texts))
    has_sections = len(headings) > 1 or any(not text.startswith("# ") for text in headings)
    ends_in_a_list = bool(texts and _BULLET.match(texts[-1]))
    leads_in = any(text.rstrip(" *").endswith(":") for text in texts)
    if has_sections or (ends_in_a_list and leads_in):
        return _inserted(lines, len(texts), [HEADING, "", rule])
    if ends_in_a_list:
        return lines.spliced(range(len(texts), len(texts)), [rule])
    return _inserted(lines, len(texts), [rule])


def with_rule_on_top(data: bytes, words: str) -> bytes:
    lines = Lines(data)
    front_matter = _FRONT_MATTER.match("\n".join([*lines.texts, ""]))
    at = front_matter[0].count("\n") if front_matter else 0
    if lines.texts[at:] and lines.texts[at].startswith("# "):
        at += 1
    if lines.texts[at : at + 1] == [""]:
        at += 1
    return _inserted(lines, at, [_bullet(lines) + words])


def reworded(lines: Lines, span: range, words: str, about: str) -> bytes:
    """Only the sentence that is closest to `about` is replaced."""
    text = lines.text_of(span)
    old = closest(text, about)
    new = _marker(lines.texts[span.start]) + text[: old.start] + words + text[old.stop :]
    return lines.spliced(span, new.split("\n"))


def is_prose(line: str) -> bool:
    """A heading, a table's row or a fence cannot become a sentence without harm to the rest."""
    return not _OTHER_BLOCK.match(line)


def _inserted(lines: Lines, at: int, block: list[str]) -> bytes:
    """With a blank line between the block and its neighbours."""
    before, after = lines.texts[max(at - 1, 0) : at], lines.texts[at : at + 1]
    above = [""] * any(map(str.strip, before))
    below = [""] * any(text.strip() and not _BULLET.match(text) for text in after)
    return lines.spliced(range(at, at), [*above, *block, *below])


def _marker(line: str) -> str:
    found = _ITEM.match(line)
    return found[0] if found else ""


def _bullet(lines: Lines) -> str:
    return next((text[:2] for text in reversed(lines.texts) if _BULLET.match(text)), "- ")


def _ends_inside_a_block(texts: list[str]) -> bool:
    """A code fence or a comment that was never closed would swallow the rule."""
    return _PARSER.parse("\n".join([*texts, "", "# End"]))[-1].type != "heading_close"
