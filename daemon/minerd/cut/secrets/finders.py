"""Finds the secrets in a text.

Nearly all text holds no secret, so one pass of an RE2 set first says which rules could apply, and
only those run. Everything works on bytes: for `str`, the RE2 wrapper converts every offset.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import re2
from xxhash import xxh3_128_digest

from minerd.base.pattern_set import PatternSet
from minerd.cut.secrets import patterns
from minerd.cut.secrets.columns import STATEMENTS, TABLE_HEAD, ColumnReader
from minerd.cut.secrets.cookies import COOKIES, Reader
from minerd.cut.secrets.forms import AFTER_A_NAME, AROUND_A_NAME, FOLLOWED_NAME, end_of_name
from minerd.cut.secrets.judges import Judge
from minerd.cut.secrets.names import TELLING_WORD, named
from minerd.cut.secrets.spaces import ODD_SPACE, Respaced
from minerd.cut.secrets.values import is_stand_in

_PLACEHOLDER_OPENING = re.compile(rb"\[redacted:(?:[a-z-]*:)?\Z")
# All that is known only by its surroundings has one kind, so that it is the same everywhere.
GENERIC = "generic"
PRIVATE_KEY = "private-key"
_LONGEST_FORM = 400
_MOST_REMEMBERED = 50_000
_harmless: set[bytes] = set()


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


Finder = Callable[[bytes], Iterator[Secret]]


def find_secrets(data: bytes) -> list[Secret]:
    """They are in the order of the rules, and may overlap."""
    if (digest := xxh3_128_digest(data)) in _harmless:
        return []
    if not (secrets := _find_secrets(data)):
        if len(_harmless) >= _MOST_REMEMBERED:
            _harmless.clear()
        _harmless.add(digest)
    return secrets


def _find_secrets(data: bytes) -> list[Secret]:
    finders = _FINDERS.matching(data)
    if not finders:
        return []
    if _find_respaced in finders:
        return list(_find_respaced(data))
    secrets = [secret for find in finders for secret in find(data)]
    # A placeholder has colons, and may have a telling word.
    return [
        secret
        for secret in secrets
        if not _PLACEHOLDER_OPENING.search(data, max(0, secret.start - 32), secret.start)
    ]


def _find_respaced(data: bytes) -> Iterator[Secret]:
    plain = Respaced(data)
    for start, end, kind in find_secrets(plain.data):
        yield Secret(*plain.span(start, end), kind)


def _find_tokens(kind: str, pattern: str, data: bytes) -> Iterator[Secret]:
    for match in _compiled(pattern).finditer(data):
        # Documentation masks a token by repeating one character.
        if len(set(match[1][-16:])) > 1:
            yield Secret(match.start(1), match.end(1), kind)


def _find_private_keys(data: bytes) -> Iterator[Secret]:
    for match in _compiled(patterns.PRIVATE_KEY).finditer(data):
        yield Secret(match.start(), match.end(), PRIVATE_KEY)


def _find_in_place(pattern: str, data: bytes) -> Iterator[Secret]:
    for match in _compiled(pattern).finditer(data):
        start, end = max(match.span(group) for group in range(1, match.re.groups + 1))
        if not is_stand_in(data[start:end]):
            yield Secret(start, end, GENERIC)


def _find_cookies(pattern: str, read: Reader, data: bytes) -> Iterator[Secret]:
    for stretch in _compiled(pattern).finditer(data):
        for start, end in read(data, *stretch.span()):
            yield Secret(start, end, GENERIC)


def _find_in_columns(pattern: str, read: ColumnReader, data: bytes) -> Iterator[Secret]:
    search = _compiled(pattern, groups=False).search
    position = 0
    while head := search(data, position):
        spans, position = read(data, *head.span())
        position = max(position, head.end())
        yield from (Secret(start, end, GENERIC) for start, end in spans)


def _find_after_names(data: bytes) -> Iterator[Secret]:
    search = _compiled(FOLLOWED_NAME, groups=False).search
    position = 0
    while match := search(data, position):
        # A harmless value may hold the next name.
        start = match.start()
        position = after = end_of_name(data, start)
        if not (name := named(data, start, after)):
            continue
        for pattern, judge in _AFTER_A_NAME.matching(data[after : match.end() + _LONGEST_FORM]):
            form = _compiled(pattern).match(data, after)
            if value := judge(data, name, form[1], form.start(2)):
                start, end = value.whole(data)
                yield Secret(start, end, GENERIC)
                position = max(position, end)


def _find_around_names(pattern: str, judge: Judge, data: bytes) -> Iterator[Secret]:
    search = _compiled(pattern).search
    position = 0
    while match := search(data, position):
        # A harmless value may hold the next name.
        position = match.start(3)
        name = named(data, *match.span(1))
        if name and (value := judge(data, name, match[2], position)):
            start, end = value.whole(data)
            yield Secret(start, end, GENERIC)
            position = max(position, end)


def _find_by_names(data: bytes) -> Iterator[Secret]:
    for find in _FORMS.matching(data):
        yield from find(data)


# Each rule is a sign that must occur for it to apply, and its finder. A sign is little more than a
# word: patterns that stay undecided for long multiply the set's states, and slow it a hundredfold.
_RULES: list[tuple[str, Finder]] = [
    *((sign, partial(_find_tokens, kind, shape)) for kind, sign, shape in patterns.TOKENS),
    (patterns.KEY_MARKER, _find_private_keys),
    *((sign, partial(_find_in_place, place)) for sign, place in patterns.PLACES),
    *((sign, partial(_find_cookies, pattern, read)) for sign, pattern, read in COOKIES),
    *((sign, partial(_find_in_columns, head, read)) for sign, head, read in STATEMENTS),
    (TELLING_WORD, _find_by_names),
    (ODD_SPACE, _find_respaced),
]


def byte_options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    options.max_mem = 16 << 20
    return options


@cache
def _compiled(pattern: str, *, groups: bool = True) -> Any:
    """To find the groups of a large pattern takes RE2 many times as long as to find the match."""
    options = byte_options()
    options.never_capture = not groups
    return re2.compile(pattern.encode(), options)


_FINDERS = PatternSet(_RULES, byte_options())
_AFTER_A_NAME: PatternSet[tuple[str, Judge]] = PatternSet(
    [(f"^{form}", (form, judge)) for form, judge in AFTER_A_NAME], byte_options()
)
_FORMS: PatternSet[Finder] = PatternSet(
    [
        (FOLLOWED_NAME, _find_after_names),
        *((form, partial(_find_around_names, form, judge)) for form, judge in AROUND_A_NAME),
        (TABLE_HEAD[0], partial(_find_in_columns, *TABLE_HEAD)),
    ],
    byte_options(),
)
