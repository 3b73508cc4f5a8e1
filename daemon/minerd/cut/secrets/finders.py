"""Finds the secrets in a text.

Nearly all text holds no secret, so one pass of an RE2 set first says which rules could apply, and
only those run. Everything works on bytes: for `str`, the RE2 wrapper converts every offset.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import re2

from minerd.base.pattern_set import PatternSet
from minerd.cut.secrets import patterns
from minerd.cut.secrets.cookies import COOKIES, Reader
from minerd.cut.secrets.forms import FORMS, Judge
from minerd.cut.secrets.names import SIGN_OF_A_NAME, named
from minerd.cut.secrets.values import is_stand_in

_PLACEHOLDER_OPENING = re.compile(rb"\[redacted:(?:[a-z-]*:)?\Z")
# All that is known only by its surroundings has one kind, so that it is the same everywhere.
GENERIC = "generic"
PRIVATE_KEY = "private-key"


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


Finder = Callable[[bytes], Iterator[Secret]]


def find_secrets(data: bytes) -> list[Secret]:
    """They are in the order of the rules, and may overlap."""
    secrets = [secret for find in _FINDERS.matching(data) for secret in find(data)]
    # A placeholder has colons, and may have a telling word.
    return [
        secret
        for secret in secrets
        if not _PLACEHOLDER_OPENING.search(data, max(0, secret.start - 32), secret.start)
    ]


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


def _find_named(pattern: str, judge: Judge, data: bytes) -> Iterator[Secret]:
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
    (SIGN_OF_A_NAME, _find_by_names),
]


def byte_options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    options.max_mem = 16 << 20
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), byte_options())


_FINDERS = PatternSet(_RULES, byte_options())
_FORMS = PatternSet(
    [(form, partial(_find_named, form, judge)) for form, judge in FORMS], byte_options()
)
