"""Cookies, in headers and as browsers and their tools export them.

A cookie's name says little, so every value that is long and no mere wording counts as a secret.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

from minerd.cut.secrets.forms import VALUE_FIELD
from minerd.cut.secrets.values import is_stand_in, is_wording, looks_random, value_at

Spans = Iterator[tuple[int, int]]
# It gets the text and the span that its RE2 pattern matched, and yields the spans of the values.
Reader = Callable[[bytes, int, int], Spans]

_IN_HEADER = re.compile(rb"""(?<![\w.-])([\w.-]++)=\\?"?([^\s;"'\\]++)""")
_COMMIT = re.compile(rb"[0-9a-f]{40}")
_ATTRIBUTES = (b"domain", b"path", b"expires", b"max-age", b"samesite")
_IN_MAP = re.compile(rb"""["']\s*+(?::|=>)\s*+(?=\\*+["'])""")
_OF_A_COOKIE = re.compile(
    rb"""(?i)(?:http_?only|host_?only|same_?site|expirationDate|host raw|secure|path)\\*+["']?:"""
    rb"""|domain\\*+["']?: ?\\*+["']?\."""
)
_NAME_FIELD = re.compile(rb"""(?i)\bname\\*+["']?:""")


def _is_secret(value: bytes) -> bool:
    if len(value) < 8 or is_stand_in(value) or is_wording(value.replace(b"/", b" ")):
        return False
    return len(value) >= 12 or (value.isalnum() and not value.isdigit())


def _in_header(data: bytes, start: int, end: int) -> Spans:
    for cookie in _IN_HEADER.finditer(data, start, end):
        if cookie[1].lower() not in _ATTRIBUTES and _is_secret(cookie[2]):
            yield cookie.span(2)


def _in_bare_header(data: bytes, start: int, end: int) -> Spans:
    # A shell sets variables in the same way, often to the ids of commits.
    for first, last in _in_header(data, start, end):
        if looks_random(data[first:last]) and not _COMMIT.fullmatch(data, first, last):
            yield first, last


def _after(field: re.Pattern[bytes], data: bytes, start: int, end: int) -> Spans:
    while start < end and (match := field.search(data, start, end)):
        value = value_at(data, match.end())
        if (value.quoted or looks_random(value.text)) and _is_secret(value.text):
            yield value.whole(data)
        start = value.whole(data)[1]


def _in_record(data: bytes, start: int, end: int) -> Spans:
    if _OF_A_COOKIE.search(data, start, end):
        yield from _after(VALUE_FIELD, data, start, end)


def _in_collection(data: bytes, start: int, end: int) -> Spans:
    holds_records = _NAME_FIELD.search(data, start, end)
    return _after(VALUE_FIELD if holds_records else _IN_MAP, data, start, end)


def _in_string(data: bytes, start: int, end: int) -> Spans:
    value = value_at(data, end - 1)
    if _is_secret(value.text):
        yield value.start, value.end


def _in_column(column: int, data: bytes, start: int, end: int) -> Spans:
    cell = list(re.finditer(rb"\S+", data[start:end].replace(b"\\t", b"  ")))[column]
    if _is_secret(cell[0]):
        yield start + cell.start(), start + cell.end()


_PAIR = r"""[\w.-]+=(?:\\?"[^\s;"\\]*\\?"|[^\s;"'\\]*)"""
_TAB = r"(?:[ \t]+|\\t)"
_CELL = r"""[^\s"\\]+"""
_FIELD = r"""(?i:http_?only|host_?only|same_?site|expirationDate|domain|host raw)\\*["']?:"""

_SECURE = rf"(?:TRUE|FALSE){_TAB}"
_EXPIRY = r"(?:Session|20\d\d-\d\d-\d\dT|[MTWFS][a-z][a-z], \d\d )"

# Each is a sign that must occur, the pattern of a stretch that holds cookies, and its reader.
COOKIES: list[tuple[str, str, Reader]] = [
    (
        "(?i:cookie)|curl ",
        r"""(?:(?i:cookies?3?)\\?["']?\]?(?:[:=,]| =)?\s*| -b )\\?\$?["'`]?"""
        rf"\b{_PAIR}(?:; ?(?:{_PAIR}|\w+))*",
        _in_header,
    ),
    # A header's value, copied without its name
    (r"; [\w.-]+=", rf"(?:{_PAIR}; ){{2,}}{_PAIR}", _in_bare_header),
    # A list of records, or a map of names to values, under a name that says what they are
    (
        "(?i:cookie)",
        r"""(?i:cookies?)\\*["']?(?: ?[:=] ?|\()(?:\[\s*\{[^\]]*|\{[^{}]*)""",
        _in_collection,
    ),
    # A call that sets one
    ("(?i:cookie)", r"""(?i:cookies?\.set|set_?cookie)\(["'][\w.-]+["'], ?["']""", _in_string),
    # Records, as browser extensions, Playwright, Selenium and HAR files have them
    (_FIELD, rf"[^{{}}]*{_FIELD}[^{{}}]*", _in_record),
    # cookies.txt
    (
        f"{_SECURE}/",
        rf"{_SECURE}/[^\s\\]*{_TAB}{_SECURE}[\d.-]+{_TAB}{_CELL}{_TAB}{_CELL}",
        partial(_in_column, -1),
    ),
    # Rows copied from a browser's developer tools
    (
        rf"(?:\t|  ){_EXPIRY}|/ {_EXPIRY}",
        rf"[ \t]{_CELL}{_TAB}[\w.-]+{_TAB}/\S*{_TAB}{_EXPIRY}",
        partial(_in_column, 0),
    ),
]
