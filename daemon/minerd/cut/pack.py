"""Fills tasks with passages: whole sessions if they fit, else whole cycles, else what fits."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby

from minerd.cut import snippet
from minerd.cut.passage import Passage
from minerd.cut.tokens import estimate_tokens

# A piece is a passage, its block, and the tokens of both block and label.
_Piece = tuple[Passage, str, int]
# It gets a task's snippet, passages and tokens.
Emit = Callable[[str, list[Passage], int], None]
_LABEL_TOKENS = estimate_tokens("## [E10000] ")
# No passage's heading takes more tokens than this.
_HEADING_TOKENS = 80


class Packer:
    """Gathers passages into tasks of at most `capacity` tokens, and gives each its label."""

    def __init__(self, capacity: int, emit: Emit, *, timed: bool = True) -> None:
        """Unless `timed`, only a session's heading has a date."""
        self._timed = timed
        self._capacity = capacity
        self._emit = emit
        self._parts: list[str] = []
        self._passages: list[Passage] = []
        self._tokens = 0
        self._sessions = 0

    def add_session(self, project: str, passages: Iterable[Passage]) -> None:
        heading = estimate_tokens(
            snippet.session_heading(1000, project, None if self._timed else 0)
        )
        room = self._capacity - heading
        pieces = (piece for passage in passages for piece in _pieces(passage, room, self._timed))
        opening, tokens = _take(pieces, room)
        if tokens <= room:
            if self._tokens + heading + tokens > self._capacity:
                self.finish()
            self._append(project, opening)
            return
        # A large session shares no task, so that its growth changes no other session's snippet.
        self.finish()
        for _, cycle in groupby(chain(opening, pieces), lambda piece: piece[0].cycle):
            start, tokens = _take(cycle, room)
            if tokens <= room and self._tokens + tokens > self._capacity:
                self.finish()
            for piece in chain(start, cycle):
                if self._tokens + piece[2] > self._capacity:
                    self.finish()
                self._append(project, [piece])
        self.finish()

    def finish(self) -> None:
        if self._passages:
            self._emit("".join(self._parts), self._passages, self._tokens)
        self._parts, self._passages, self._tokens, self._sessions = [], [], 0, 0

    def _append(self, project: str, pieces: Iterable[_Piece]) -> None:
        for passage, block, tokens in pieces:
            if not self._passages or self._passages[-1].session is not passage.session:
                self._sessions += 1
                self._parts.append(
                    snippet.session_heading(
                        self._sessions, project, None if self._timed else passage.time
                    )
                )
                self._tokens += estimate_tokens(self._parts[-1])
            self._passages.append(passage)
            passage.label = f"E{len(self._passages)}"
            self._parts.append(f"## [{passage.label}] {block}")
            self._tokens += tokens


def untimed_tokens(project: str, passages: Iterable[Passage]) -> int:
    """The room that a session takes in a task whose entries show no times."""
    heading = estimate_tokens(snippet.session_heading(1000, project, 0))
    return heading + sum(_piece(passage, False)[2] for passage in passages)


def _take(pieces: Iterator[_Piece], room: int) -> tuple[list[_Piece], int]:
    """Read on until the pieces end or overflow the room."""
    taken, tokens = [], 0
    for piece in pieces:
        taken.append(piece)
        tokens += piece[2]
        if tokens > room:
            break
    return taken, tokens


def _piece(passage: Passage, timed: bool) -> _Piece:
    passage = snippet.wrapped(passage)
    block = snippet.block(passage, timed=timed)
    return passage, block, estimate_tokens(block) + _LABEL_TOKENS


def _pieces(passage: Passage, room: int, timed: bool) -> Iterator[_Piece]:
    whole = _piece(passage, timed)
    if whole[2] <= room:
        yield whole
        return
    text, start = passage.text, 0
    length = len(text) * (room - _HEADING_TOKENS) // whole[2]
    while start < len(text):
        end = _break_before(text, start, start + max(1, length))
        piece = _piece(passage.part(start, end), timed)
        if piece[2] > room:
            length = (end - start) * 9 // 10 * room // piece[2]
            continue
        yield piece
        length = (end - start) * (room - _HEADING_TOKENS) // piece[2] or length
        start = end


def _break_before(text: str, start: int, end: int) -> int:
    """The end of a line or else of a word, if there is one in the last quarter."""
    if end >= len(text):
        return len(text)
    for gap in "\n ":
        if (found := text.rfind(gap, end - (end - start) // 4, end)) > start:
            return found + 1
    return end
