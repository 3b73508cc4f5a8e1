"""Replace secrets with placeholders that tell them apart without giving them away.

Nearly all text holds no secret, so one pass of an RE2 set first says which rules could apply, and
only those run. Everything works on bytes: for `str`, the RE2 wrapper converts every offset.
"""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import re2

from minerd.base.pattern_set import PatternSet
from minerd.cut import secret_patterns as patterns
from minerd.cut.secret_values import LONGEST_JUDGED, assigned_value, is_stand_in

__all__ = ["placeholders", "redact"]

_PLACEHOLDER = re.compile(r"\[redacted:[a-z-]{1,20}:[0-9a-f]{8}\]")
# A kind such as `private-key:` reads like an assignment itself.
_PLACEHOLDER_OPENING = re.compile(rb"\[redacted:[a-z-]*\Z")
# All that is known only by its surroundings has one kind, so that it is the same everywhere.
_GENERIC = "generic"
_PRIVATE_KEY = "private-key"

# A digest lets anyone test guesses. One of something that a person could have made up keeps only
# ten bits, so a thousandth of all wrong guesses fit it too.
_MEMORABLE_LENGTH = 32
_MEMORABLE_DIGESTS = 1024

# Replacing one secret can uncover another that its match had run over. The bound keeps time linear.
_MOST_PASSES = 8


class _Secret(NamedTuple):
    start: int
    end: int
    kind: str


_Finder = Callable[[bytes], Iterator[_Secret]]


def redact(text: str) -> str:
    """Replaces each secret by `[redacted:KIND:DIGEST]`. A second pass changes nothing."""
    data = text.encode("utf-8", "surrogatepass")
    for _ in range(_MOST_PASSES):
        secrets = [secret for find in _FINDERS.matching(data) for secret in find(data)]
        if not secrets:
            break
        data = _replaced(data, secrets)
        text = data.decode("utf-8", "surrogatepass")
    return text


def placeholders(text: str) -> list[str]:
    """The placeholders in `text`, in order, repeats included."""
    return _PLACEHOLDER.findall(text)


def _replaced(data: bytes, secrets: list[_Secret]) -> bytes:
    pieces = []
    position = 0
    for start, end, kind in _merged(secrets):
        pieces += [data[position:start], _placeholder(kind, data[start:end])]
        position = end
    return b"".join([*pieces, data[position:]])


def _merged(secrets: list[_Secret]) -> list[_Secret]:
    """Join overlaps. The first and longest names the whole, or among equals the earliest rule."""
    merged: list[_Secret] = []
    for secret in sorted(secrets, key=lambda secret: (secret.start, -secret.end)):
        if not merged or secret.start >= merged[-1].end:
            merged.append(secret)
        elif secret.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=secret.end)
    return merged


def _placeholder(kind: str, secret: bytes) -> bytes:
    if kind == _PRIVATE_KEY:
        # One key is the same key whether it is escaped, indented or in a diff.
        lines = re.findall(rb"[A-Za-z0-9/]{16,}", re.sub(rb"\\[nr]", b" ", secret))
        secret = b"".join(lines)
    digest = int.from_bytes(hashlib.sha256(secret).digest()[:4])
    if kind == _GENERIC and len(secret) < _MEMORABLE_LENGTH:
        digest %= _MEMORABLE_DIGESTS
    return f"[redacted:{kind}:{digest:08x}]".encode()


def _find_tokens(kind: str, pattern: str, data: bytes) -> Iterator[_Secret]:
    for match in _compiled(pattern).finditer(data):
        # Documentation masks a token by repeating one character.
        if len(set(match[1][-16:])) > 1:
            yield _Secret(match.start(1), match.end(1), kind)


def _find_private_keys(data: bytes) -> Iterator[_Secret]:
    for match in _compiled(patterns.PRIVATE_KEY).finditer(data):
        yield _Secret(match.start(), match.end(), _PRIVATE_KEY)


def _find_in_place(pattern: str, data: bytes) -> Iterator[_Secret]:
    for match in _compiled(pattern).finditer(data):
        if not is_stand_in(match[1]):
            yield _Secret(match.start(1), match.end(1), _GENERIC)


def _find_cookies(data: bytes) -> Iterator[_Secret]:
    for header in _compiled(patterns.COOKIE_HEADER).finditer(data):
        for cookie in _compiled(patterns.COOKIE).finditer(data, *header.span(1)):
            if cookie[1].lower() not in (b"domain", b"path") and not is_stand_in(cookie[2]):
                yield _Secret(cookie.start(2), cookie.end(2), _GENERIC)


def _find_assigned(pattern: str, data: bytes) -> Iterator[_Secret]:
    search = _compiled(pattern).search
    position = 0
    while match := search(data, position):
        if _PLACEHOLDER_OPENING.search(data, max(0, match.start() - 30), match.start()):
            position = match.start(3)
            continue
        start, end, is_secret = assigned_value(data, match[1], match[2], match.start(3))
        if is_secret:
            yield _Secret(start, end, _GENERIC)
        # A harmless value may hold the next assignment, but rereading long ones would be quadratic.
        position = end if is_secret or end - start > LONGEST_JUDGED else start


# Each rule is a pattern that must occur for it to apply, and its finder.
_RULES: list[tuple[str, _Finder]] = [
    *((shape, partial(_find_tokens, kind, shape)) for kind, shape in patterns.TOKENS.items()),
    (patterns.KEY_MARKER, _find_private_keys),
    *((place, partial(_find_in_place, place)) for place in patterns.PLACES),
    (patterns.COOKIE_HEADER, _find_cookies),
    (patterns.ASSIGNMENT, partial(_find_assigned, patterns.ASSIGNMENT)),
    (patterns.FLAG, partial(_find_assigned, patterns.FLAG)),
]


def _byte_options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _byte_options())


_FINDERS = PatternSet(_RULES, _byte_options())
