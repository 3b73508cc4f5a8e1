"""Cookies, in headers and as browsers and their tools export them.

A cookie's name says little, so every value that is long and no mere wording counts as a secret.
"""

import re
from collections.abc import Callable
from functools import partial

from minerd.cut.secrets.judges import VALUE_FIELD
from minerd.cut.secrets.values import Spans, is_stand_in, is_wording, looks_random, value_at

# It gets the text and the span that its RE2 pattern matched, and yields the spans of the values.
Reader = Callable[[bytes, int, int], Spans]

_IN_HEADER = re.compile(
    rb"""(?<![\w.-])([\w.-]++)\]?=(?:[\\^]*+")?((?:[^\s;"'\\^]|\^(?![\\"]|\Z))++)"""
)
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
    cell = list(re.finditer(rb'[^\s"]+', data[start:end].replace(b"\\t", b"  ")))[column]
    if _is_secret(cell[0]):
        yield start + cell.start(), start + cell.end()


# Sites put JSON and spaces into values, whatever the standard says. `^` is how Windows escapes.
_NAME = r"[\w.%$:|\[\]-]+"
_PAIR = rf"""{_NAME}=(?:[\\^]*"[^\s;"\\]*[\\^]*"|\{{[^\s;]*\}}|[^\s;"'\\]*)"""
_MORE_PAIRS = rf"""(?:(?: [^\n;"'=]+)?; ?(?:{_PAIR}|\w+))*"""
_TAB = r"(?:[ \t]+|\\t)"
_CELL = r"""(?:[^\s"\\]+|"[^\s"\\]+")"""
_FIELD = r"""(?i:http_?only|host_?only|same_?site|expirationDate|domain|host raw)\\*["']?:"""

_SECURE = rf"(?:TRUE|FALSE){_TAB}"
_EXPIRY = r"(?:Session|20\d\d-\d\d-\d\dT|[MTWFS][a-z][a-z], \d\d )"

# Each is a sign that must occur, the pattern of a stretch that holds cookies, and its reader.
COOKIES: list[tuple[str, str, Reader]] = [
    (
        "(?i:cookie)|curl ",
        r"""(?:(?i:cookies?3?)\\?["']?\]?(?:(?:[:=]| =)?\s*(?:\[\s*)?"""
        r"""|,\s*(?:\\?"value\\?": ?)?\\?["'])|\s-[sSLkivf]*b )"""
        rf"""[\\^]?\$?["'`]?\b{_PAIR}{_MORE_PAIRS}""",
        _in_header,
    ),
    # A header's value, copied without its name
    (r"; [\w.-]+=", rf"(?:{_PAIR}; ){{2,}}{_PAIR}", _in_bare_header),
    # A list of records, or a map of names to values, under a name that says what they are
    (
        r"""(?i:cookies?)\\*["']?(?: ?[:=] ?|\()[\[{]""",
        r"""(?i:cookies?)\\*["']?(?: ?[:=] ?|\()(?:\[\s*\{[^\]]*|\{[^{}]*)""",
        _in_collection,
    ),
    # A call that makes one, as in "Copy as PowerShell", and a jar as Python prints it
    (
        r"(?i:cookies?(?:\.set)?\()",
        r"""(?:(?i:cookies?\.set|set_?cookie)|\bCookie)\((?:version=\d, )?(?:name=)?"""
        r"""["'][\w.-]+["'], ?(?:value=)?["']""",
        _in_string,
    ),
    # Records, as browser extensions, Playwright, Selenium and HAR files have them
    (_FIELD, rf"[^{{}}]*{_FIELD}[^{{}}]*", _in_record),
    # cookies.txt
    (
        f"{_SECURE}/",
        rf"{_SECURE}/[^\s\\]*{_TAB}{_SECURE}(?:[\d.-]+{_TAB})?{_CELL}{_TAB}{_CELL}",
        partial(_in_column, -1),
    ),
    # Rows copied from a browser's developer tools, which say "Session" in the user's language
    (
        rf"[ \t]/[\w/]*[ \t]+{_EXPIRY}|\t/[\w/]*\t",
        rf"[ \t]{_CELL}{_TAB}[\w.-]+(?:{_TAB}/\S*{_TAB}{_EXPIRY}|\t/\S*\t[^\t\n]+\t\d+\b)",
        partial(_in_column, 0),
    ),
]
