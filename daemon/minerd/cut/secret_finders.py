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
from minerd.cut import secret_patterns as patterns
from minerd.cut.secret_values import LONGEST_JUDGED, assigned_value, is_stand_in

# A kind such as `private-key:` reads like an assignment itself.
_PLACEHOLDER_OPENING = re.compile(rb"\[redacted:[a-z-]*\Z")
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
    return [secret for find in _FINDERS.matching(data) for secret in find(data)]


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
        if not is_stand_in(match[1]):
            yield Secret(match.start(1), match.end(1), GENERIC)


def _find_cookies(data: bytes) -> Iterator[Secret]:
    for header in _compiled(patterns.COOKIE_HEADER).finditer(data):
        for cookie in _compiled(patterns.COOKIE).finditer(data, *header.span(1)):
            if cookie[1].lower() not in (b"domain", b"path") and not is_stand_in(cookie[2]):
                yield Secret(cookie.start(2), cookie.end(2), GENERIC)


def _find_assigned(pattern: str, data: bytes) -> Iterator[Secret]:
    search = _compiled(pattern).search
    position = 0
    while match := search(data, position):
        if _PLACEHOLDER_OPENING.search(data, max(0, match.start() - 30), match.start()):
            position = match.start(3)
            continue
        start, end, is_secret = assigned_value(data, match[1], match[2], match.start(3))
        if is_secret:
            yield Secret(start, end, GENERIC)
        # A harmless value may hold the next assignment, but rereading long ones would be quadratic.
        position = end if is_secret or end - start > LONGEST_JUDGED else start


# Each rule is a pattern that must occur for it to apply, and its finder.
_RULES: list[tuple[str, Finder]] = [
    *((shape, partial(_find_tokens, kind, shape)) for kind, shape in patterns.TOKENS.items()),
    (patterns.KEY_MARKER, _find_private_keys),
    *((place, partial(_find_in_place, place)) for place in patterns.PLACES),
    (patterns.COOKIE_HEADER, _find_cookies),
    (patterns.ASSIGNMENT, partial(_find_assigned, patterns.ASSIGNMENT)),
    (patterns.FLAG, partial(_find_assigned, patterns.FLAG)),
]


def byte_options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), byte_options())


_FINDERS = PatternSet(_RULES, byte_options())
