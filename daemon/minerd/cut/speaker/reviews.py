"""Finds pasted prose: a reviewer's comment, or another agent's answer.

Careful writing is no sign, since people write carefully too. It takes a review tool's label, or
several habits that reviewers and agents have and people at a prompt do not.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from minerd.cut.spans import Stretch

_RANK = r"(?:Critical|High|Medium|Low|Major|Minor)"
_LABEL = re.compile(
    rf"^[ #*_]*(?:{_RANK} (?:Severity|Risk)|Severity:[* ]*{_RANK}|P[0-3] Badge\b.*)[*_ ]*$"
    r"|^_?\W{1,4}(?:Potential issue|Refactor suggestion|Nitpick)|^!\[(?:critical|high|medium)\]",
    re.M,
)
_RANKED_ITEM = re.compile(
    rf"^ *(?:(?:[-*•]|\d+\.) \**{_RANK}\**(?::| [—–])|[-*•]? ?\[P[0-3]\] )", re.M
)
# A pattern that opens with a literal is found many times as fast, so these look back afterwards.
_ADVICE = re.compile(r"Consider(?:(?<=^Consider)|(?<=[.;] Consider)) (?:\w+ing|whether)\b", re.M)
_CITATION = re.compile(r"\.(?<=\w\.)[a-z]{1,5}:\d")
# Each habit is shown by any of its patterns.
_HABITS = [
    [re.compile(pattern) for pattern in patterns]
    for patterns in (
        [r"line(?<!\wline)s? \d", _CITATION.pattern],
        [r"would(?<!\wwould) (?:make|keep|ensure|improve|prevent|eliminate)\b"],
        [r"\((?:e\.g\.|i\.e\.), "],
        [
            rf"{word}, (?<!\w{word}, )"
            for word in ("However", "Additionally", "Alternatively", "As a result", "Similarly")
        ],
        [
            r"his(?<=\b[Tt]his) "
            r"(?:can|could|would|may|means|makes|causes|leads|results|eliminates)\b"
        ],
        [r", (?:making|causing|leaving|resulting|leading|producing|allowing|potentially) "],
    )
]
_CODE = re.compile(r"`|[a-z][A-Z]|[a-z]_[a-z]|\w\(\)|\w[./][a-z]\w")
_TYPESET = re.compile(r"\*\*[^*\n]{1,200}\*\*|^#{1,4} |[—→]", re.M)
_OFFER = re.compile(r"\bIf you(?: want|['’]d like), I\b|\b(?:Want|Would you like) me to\b")
_QUOTED = re.compile(r'`[^`\n]{0,300}`|"[^"\n]{0,300}"|“[^”\n]{0,300}”')
_VOICE = re.compile(
    r"[?？!](?!\S)|(?<![\w./-])(?:i|im|ive|me|my|we|our|us|you|your|let['’]?s|pls)(?![\w/-]|\.\w)"
    r"|^\W*(?:please )?(?:don['’]?t|do not|never|always|stop|fix|address|ignore|ok|okay)\b"
    r"|^\s*(?:[-=]+>|no[,.]|(?:still|again|wrong)\b)",
    re.I,
)
_CASUAL_START = re.compile(r"\s*[a-z']+(?:[,:]?\s|$)")
_SENTENCE_END = re.compile(r"\n|(?<!e\.g)(?<!i\.e)[.!?:](?= )")
_PARAGRAPH = re.compile(r"^[^\S\n]*\S.*(?:\n[^\S\n]*\S.*)*", re.M)
_SHORT = 100
_SHORTEST_COMMENT = 180
_SHORTEST_ANSWER = 600
_LEAST_TYPESET = 4


def review_parts(text: str) -> Iterator[Stretch]:
    if len(text) >= _SHORT:
        paragraphs = [each.span() for each in _PARAGRAPH.finditer(text)]
        yield from _comments(text, paragraphs)
        yield from _answer(text, paragraphs)


def is_review_comment(text: str) -> bool:
    return bool(_LABEL.search(text)) or _has_reviewers_habits(text)


def _comments(text: str, paragraphs: list[Stretch]) -> Iterator[Stretch]:
    """A review comment speaks to nobody, so it ends where somebody speaks."""
    if not is_review_comment(text):
        return
    sentences = [each for paragraph in paragraphs for each in _sentences(text, *paragraph)]
    for spoken, group in groupby(sentences, lambda sentence: sentence[2]):
        run = list(group)
        start, end = run[0][0], run[-1][1]
        if not spoken and (comment := _comment_within(text, start, end)):
            yield comment


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
    """With each, whether the human says it. One who has begun goes on to the end of the line."""
    cuts = [start, *(found.end() for found in _SENTENCE_END.finditer(text, start, end)), end]
    goes_on = False
    for first, last in pairwise(cuts):
        if not (words := text[first:last].strip()):
            continue
        casual = _CASUAL_START.match(words) and (first == start or text[first - 2 : first] == ". ")
        spoken = goes_on or _speaks(words) or bool(casual and not _CODE.search(words[:-1]))
        goes_on = spoken and not text[first:last].endswith((":", "\n"))
        yield text.index(words, first), text.index(words, first) + len(words), spoken


def _speaks(words: str) -> bool:
    return _VOICE.search(_QUOTED.sub("x", words)) is not None


def _comment_within(text: str, start: int, end: int) -> Stretch | None:
    """A remark before or after it is short, or names no code. A label's title stands above it."""
    run = text[start:end]
    parts = [each.span() for each in _PARAGRAPH.finditer(run)]
    label = _LABEL.search(run)
    solid = [
        (first, last)
        for first, last in parts
        if _ADVICE.search(run, first, last)
        or _CITATION.search(run, first, last)
        or (last - first >= _SHORT and (_CODE.search(run, first, last) or _habits(run[first:last])))
    ]
    if label:
        above = [part for part in parts if part[0] < label.start()][-1:]
        solid = [part for part in solid if part[0] > label.start()]
        solid += [part for part in above if not run[: part[1]].endswith((":", "."))]
        solid += [part for part in parts if part[1] > label.end()][:1]
        solid.append(label.span())
    if not solid:
        return None
    first, last = min(solid)[0], max(end for _, end in solid)
    comment = run[first:last]
    is_full = len(comment) >= _SHORTEST_COMMENT * (1 if _CODE.search(comment) else 2)
    if label or (is_full and _has_reviewers_habits(comment)):
        return start + first, start + last
    return None


def _has_reviewers_habits(text: str) -> bool:
    return bool(_ADVICE.search(text)) or _habits(text) > 1


def _habits(text: str) -> int:
    return sum(any(pattern.search(text) for pattern in habit) for habit in _HABITS)


def _answer(text: str, paragraphs: list[Stretch]) -> Iterator[Stretch]:
    """An agent says "I" too. Its answer runs from the first to the last paragraph that it set."""
    citations, offers = len(_CITATION.findall(text)), _OFFER.search(text)
    if not citations and not offers:
        return
    is_review = bool(citations and _RANKED_ITEM.search(text))
    is_typeset = len(text) >= _SHORTEST_ANSWER and (
        len(_TYPESET.findall(text)) + bool(offers) * text.count("`") // 2 >= _LEAST_TYPESET
    )
    if not is_review and not (is_typeset and (citations > 1 or offers)):
        return
    its = [
        (start, end)
        for start, end in paragraphs
        if not _is_remark(paragraph := text[start:end])
        and (
            any(sign.search(paragraph) for sign in (_TYPESET, _RANKED_ITEM, _CITATION, _OFFER))
            or (len(paragraph) >= _SHORT and "`" in paragraph)
        )
    ]
    if not its:
        return
    first, last = its[0][0], its[-1][0]
    headings = [start for start, end in paragraphs if end < first and text[end - 1] == ":"]
    if headings and not _PARAGRAPH.search(text, text.index("\n", headings[-1]), first):
        first = headings[-1]
    for start, end in paragraphs:
        if first <= start <= last and not _is_remark(text[start:end]):
            lines = text[start:end].split("\n")
            while _is_remark(lines[-1]) and len(lines) > 1:
                end -= len(lines.pop()) + 1
            yield start, end


def _is_remark(words: str) -> bool:
    """The human's, before an answer, after it or between its points."""
    if words[0].isspace() or words.startswith(("#", "**", "- ", "* ")) or _OFFER.search(words):
        return False
    opening = words.partition("\n")[0]
    is_plain = len(words) < 2 * _SHORT and not (_TYPESET.search(words) or words[0].isdigit())
    return bool(_CASUAL_START.match(opening)) or (is_plain and _speaks(opening))
