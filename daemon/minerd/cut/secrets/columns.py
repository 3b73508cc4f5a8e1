"""Values whose name stands at the head of their column, in a table or in SQL's `INSERT`."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from minerd.cut.secrets.names import NAME, Name, heading
from minerd.cut.secrets.values import Spans, Value, is_phrase, is_secret, looks_made_up

Span = tuple[int, int]
# It gets the text and the span of a head, and returns the secrets and how far it has read.
ColumnReader = Callable[[bytes, int, int], tuple[list[Span], int]]

_LONGEST_HEAD = 2000
# A tool may have put a line's number or a diff's mark before each line.
_MARGIN = re.compile(r" *\d+(?:\t|→)|[+>](?![-=])".encode())
_RULE = re.compile(rb"(?:[-=+|: \t\r]|\xe2[\x94\x95].)++")
_BARS = re.compile(r"(?<!\\)\||│|┃".encode())
_PADDING = b" \t\r"
_ACCOUNT = re.compile(rb"(?i)user|login|e-?mail|account")
_TITLE = re.compile(r"(?!# )[\w .()/#?-]{0,40}")
# Each finds the cells of a line. Quoted text is matched only to pass over the separators in it.
_SEPARATORS = {
    b"|": _BARS,
    "│".encode(): _BARS,
    "┃".encode(): _BARS,
    b"\t": re.compile(rb"\t"),
    b";": re.compile(rb'("[^"]*+")|;'),
    b",": re.compile(rb'("[^"]*+")|,'),
    b"  ": re.compile(rb"(?<=\S)  ++(?=\S)"),
}


def _line_end(data: bytes, start: int) -> int:
    end = data.find(b"\n", start)
    return len(data) if end < 0 else end


def _unwrapped(data: bytes, start: int, end: int) -> Span:
    """A cell without its padding, quotes and emphasis."""
    cell = data[start:end]
    start += len(cell) - len(cell.lstrip(_PADDING))
    cell = cell.strip(_PADDING)
    for mark in (b"**", b"`", b'"', b"'"):
        if len(cell) >= 2 * len(mark) and cell.startswith(mark) and cell.endswith(mark):
            cell, start = cell[len(mark) : -len(mark)], start + len(mark)
    return start, start + len(cell)


def _cells(data: bytes, start: int, end: int, separator: re.Pattern[bytes]) -> list[Span]:
    gaps = [gap.span() for gap in separator.finditer(data, start, end) if not gap.lastindex]
    edges = pairwise([(start, start), *gaps, (end, end)])
    return [_unwrapped(data, first, last) for (_, first), (last, _) in edges]


class _Head:
    """The titles of the columns."""

    def __init__(self, titles: list[bytes]) -> None:
        self.width = len(titles)
        self.names = {n: name for n, title in enumerate(titles) if (name := heading(title))}
        # Beside accounts a word is a password. Elsewhere it may say whether there is one.
        self.of_accounts = any(_ACCOUNT.search(title) for title in titles)

    def secrets(self, data: bytes, row: list[Span]) -> Spans:
        for column, name in self.names.items():
            start, end = row[column]
            if self._is_secret(name, Value(data[start:end], start, end, quoted=True)):
                yield start, end

    def _is_secret(self, name: Name, value: Value) -> bool:
        if name.kind == "password" and not name.plain and not self.of_accounts:
            return False  # Tests pass too.
        is_password = name.kind == "password" and name.plain and b" " not in value.text
        likely = (
            looks_made_up(name, value.text)
            or (is_password and self.of_accounts and len(value.text) >= 6)
            or ((is_password or name.kind == "secret") and is_phrase(value.text, words=3))
        )
        return likely and is_secret(name, value, literal=True)


def _after_margin(data: bytes, start: int, has_margin: bool) -> int:
    margin = _MARGIN.match(data, start) if has_margin else None
    return margin.end() if margin else start


def _table(data: bytes, start: int, end: int) -> tuple[list[Span], int]:
    """The secrets under the line, if it is a table's head, and where that table ends."""
    has_margin = bool(_MARGIN.match(data, start))
    first = _after_margin(data, start, has_margin)
    separator = next((s for mark, s in _SEPARATORS.items() if mark in data[first:end]), None)
    if not separator:
        return [], end
    titles = [data[a:b] for a, b in _cells(data, first, end, separator)]
    if not all(_TITLE.fullmatch(title.decode(errors="replace")) for title in titles):
        return [], end
    head = _Head(titles)
    if not head.names or head.width < 2:
        return [], end
    is_ruled = _RULE.fullmatch(
        data, _after_margin(data, end + 1, has_margin), _line_end(data, end + 1)
    )
    if not is_ruled and not data[first:end].isupper():
        # The line may be one row of many, such as of a list of fields.
        above = data[max(0, start - _LONGEST_HEAD) : max(0, start - 1)].rpartition(b"\n")[2]
        margin = _after_margin(above, 0, has_margin)
        if len(_cells(above, margin, len(above), separator)) == head.width:
            return [], end
    found: list[Span] = []
    while end < len(data):
        first, last = _after_margin(data, end + 1, has_margin), _line_end(data, end + 1)
        if not _RULE.fullmatch(data, first, last):
            row = _cells(data, first, last, separator)
            if len(row) != head.width:
                break
            found += head.secrets(data, row)
        end = last
    return found, end


def _under_head(data: bytes, start: int, end: int) -> tuple[list[Span], int]:
    line = data.rfind(b"\n", max(0, start - _LONGEST_HEAD), start) + 1
    if end - line > _LONGEST_HEAD:
        return [], end
    return _table(data, line, end - 1)


# A string that never ends takes all the rest, or each later quotation mark would read that again.
_SQL_PIECE = re.compile(rb"""(?s)[EN]?'((?:[^'\\]|''|\\.)*+)'?|"([^"]*+)"?|[(),;]|[^\s(),;'"]++""")


def _rows(data: bytes, position: int) -> Iterator[tuple[list[Span], int]]:
    """Each tuple after `VALUES`, and its end. A cell is its first string, as in `md5('…')`."""
    row: list[Span] = []
    depth = 0
    for piece in _SQL_PIECE.finditer(data, position):
        mark = piece[0]
        if mark == b";" or (not depth and mark not in (b"(", b",")):
            break
        if mark == b"(":
            depth += 1
            row = [(0, 0)] if depth == 1 else row
        elif mark == b")":
            depth -= 1
            if not depth:
                yield row, piece.end()
        elif mark == b"," and depth == 1:
            row.append((0, 0))
        elif piece.lastindex and row[-1] == (0, 0):
            row[-1] = piece.span(piece.lastindex)
        position = piece.end()
    yield [], position


def _listed(data: bytes, start: int, end: int) -> _Head:
    columns = data[data.index(b"(", start) + 1 : data.rindex(b")", start, end)]
    head = _Head([title.strip(b' \t\r\n`"[]\\') for title in columns.split(b",")])
    head.of_accounts = True  # These are data, and no description of any.
    return head


def _inserted(data: bytes, start: int, end: int) -> tuple[list[Span], int]:
    head = _listed(data, start, end)
    found: list[Span] = []
    for row, last in _rows(data, end) if head.names else ():
        end = last
        if len(row) == head.width:
            found += head.secrets(data, row)
    return found, end


def _copied(data: bytes, start: int, end: int) -> tuple[list[Span], int]:
    head = _listed(data, start, end)
    found: list[Span] = []
    while end < len(data):
        last = _line_end(data, end + 1)
        row = _cells(data, end + 1, last, _SEPARATORS[b"\t"])
        if len(row) != head.width:
            break
        found += head.secrets(data, row)
        end = last
    return found, end


_TITLED = rf"""{NAME}(?: \([\w ]+\))?["`*]*"""
_GAP = r"""(?:[,;]|\t|(?: *(?:\||│|┃) *)|  +)["`*]*"""
_COLUMN_LIST = r"""[\w."`\[\]\\]+\s*\([\w\s,"`\[\]\\]+\)\s*"""

# This matches the end of a line that may be a table's head.
TABLE_HEAD = (
    rf"""{_TITLED}(?:{_GAP}[\w#][\w ./()#?"`*,;|│┃\t-]*| *(?:\||│|┃) *)\r?\n"""
    rf"""|[\w"`*]{_GAP}(?:\w+[ _.-])*\w*{_TITLED} *\r?\n""",
    _under_head,
)
# Each is a sign that must occur, the pattern of a head, and its reader.
STATEMENTS = [
    (r"(?i:\)\s*values?\s*\()", rf"(?i)\binto\s+{_COLUMN_LIST}values?\b", _inserted),
    ("FROM stdin;", rf"\bCOPY {_COLUMN_LIST}FROM stdin;", _copied),
]
