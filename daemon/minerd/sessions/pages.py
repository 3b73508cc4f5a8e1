"""A worker's job: one page of a session. The file is streamed, and only the page is held.

The whole session is read first, since its last line may show a word on the first to be a secret.
Only the entries near the page are then rendered.
"""

from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from typing import NamedTuple

from minerd.catalog.pins import mask
from minerd.cut import phrases
from minerd.cut.call_text import Scrub
from minerd.cut.passage import Passage, SessionRef
from minerd.cut.render import Renderer
from minerd.cut.secrets.session import survey
from minerd.harnesses.entry import Entry
from minerd.harnesses.session import NotASession, SessionDeleted, Unusable
from minerd.sessions.session_file import SessionFile
from minerd_protocol._detail import Detail
from minerd_protocol.errors import InvalidParams, SessionNotFound

# A longer passage comes in parts, so that any page can be filled and none overflows.
_PART_CHARACTERS = 2000
_LABEL_CHARACTERS = 50
_DAMAGE_LISTED = 20
# Rendering starts this many messages early, so that each result on the page has met its call.
_LEAD_IN = 3
_NEAR_ENTRIES = 60
_CALLS_AT_ONCE = 20  # So many results may come between a call and its own.
_RESULT_SIZE = phrases.RESULT_SIZE.partition("{")[0]
_NO_SESSION = SessionRef("", "", "", "")


class Position(NamedTuple):
    """A line, and how many parts at that line come first. It stays valid as the session grows."""

    line: int
    part: int = 0

    @classmethod
    def parse(cls, text: str) -> "Position":
        return cls(*map(int, text.split(".")))

    def __str__(self) -> str:
        return f"{self.line}.{self.part}" if self.part else str(self.line)


@dataclass(frozen=True, slots=True)
class PageJob:
    file: SessionFile
    detail: Detail
    characters: int
    around: int | None = None
    context: int = 0
    start: Position | None = None
    end: Position | None = None


class Part(NamedTuple):
    position: Position
    passage: Passage
    marked: bool = False

    @property
    def size(self) -> int:
        return len(self.passage.text) + _LABEL_CHARACTERS


@dataclass(slots=True)
class Page:
    parts: list[Part]
    has_earlier: bool = False
    later: Position | None = None
    lines: int = 0
    damaged_lines: list[int] = field(default_factory=list)

    @property
    def earlier(self) -> Position | None:
        first = self.parts[0].position if self.parts else self.later or Position(self.lines + 1)
        return first if self.has_earlier else None


def read_page(job: PageJob) -> Page:
    try:
        return _read_page(job)
    except SessionDeleted:
        raise SessionNotFound(f"{job.file.path} has just been deleted.") from None
    except (NotASession, Unusable):
        raise SessionNotFound(f"{job.file.path} is no longer a readable session.") from None


def _read_page(job: PageJob) -> Page:
    outline = _Outline()
    with job.file.open() as session:
        scrub, entries = survey(
            outline.noting(session.entries()), lambda: job.file.entries(session.snapshot())
        )
        reading = _Reading(outline, scrub, mask(session.abandoned(), len(outline.lines)))
        asked = job.around or (job.start.line if job.start else 0)
        if asked > max(outline.last_line, 1):
            raise InvalidParams(
                f"The session has no line {asked:,}: its last entry is on {outline.last_line:,}.",
                "Name an earlier line. The harness may have rewritten the file since.",
            )
        if job.around:
            page = _around(reading, entries, job.around, job)
        elif job.end:
            page = _before(reading, entries, job.end, job)
        else:
            page = _from(reading, entries, job.start or Position(0), job)
    page.lines, page.damaged_lines = outline.last_line, outline.damaged_lines
    return page


class _Outline:
    """Where things stand in a session. It is packed, since there may be millions of entries."""

    def __init__(self) -> None:
        self.lines = array("q")  # By entry.
        self.last_line = 0
        self.damaged_lines: list[int] = []
        # For each entry that shows at every detail: the last line so far, and the text so far.
        self._said_lines, self._said_sizes = array("q"), array("q", [0])

    def noting(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            self.lines.append(entry.line)
            self.last_line = max(self.last_line, entry.line)
            if entry.kind == "damaged" and len(self.damaged_lines) < _DAMAGE_LISTED:
                self.damaged_lines.append(entry.line)
            elif entry.kind in ("human", "assistant") and entry.text.strip():
                self._said_lines.append(self.last_line)
                self._said_sizes.append(self._said_sizes[-1] + len(entry.text) + _LABEL_CHARACTERS)
            yield entry

    def line_before(self, line: int, *, messages: int = 0, characters: int = 0) -> int:
        """A line from which at least so much is shown before `line`, or else 0."""
        at = bisect_left(self._said_lines, line)
        filled = bisect_left(self._said_sizes, self._said_sizes[at] - characters)
        first = min(at - messages, filled) - _LEAD_IN
        return self._said_lines[first] if first > 0 else 0


@dataclass
class _Reading:
    outline: _Outline
    scrub: Scrub
    abandoned: bytearray

    def parts(self, entries: Iterable[Entry], detail: Detail, first_line: int) -> Iterator[Part]:
        position = Position(0)
        for passage in self.passages((e for e in entries if e.line >= first_line), detail):
            # A call that got no result comes late, under its own line.
            position = max(position, Position(passage.line))
            for piece in _pieces(passage):
                yield Part(position, piece)
                position = Position(position.line, position.part + 1)

    def passages(self, entries: Iterable[Entry], detail: Detail) -> Iterator[Passage]:
        renderer = Renderer(_NO_SESSION, detail, self.scrub)
        for entry in entries:
            if entry.kind != "bookkeeping" and entry.kind != "damaged":
                renderer.add(entry, self.abandoned[entry.index : entry.index + 1] == b"\1")
                yield from map(_compact, renderer.take())
        yield from map(_compact, renderer.take(finished=True))

    def stands_at(self, passage: Passage, line: int) -> bool:
        """A call stands both where it was made and where its result came."""
        caller = passage.call_entry
        return passage.line == line or (caller is not None and self.outline.lines[caller] == line)


def _compact(passage: Passage) -> Passage:
    """Most calls are one line and the size of their result, which needs no line of its own."""
    call, _, rest = passage.text.partition("\n")
    if passage.kind == "call" and rest.startswith(_RESULT_SIZE):
        passage.text = f"{call}  {rest}"
    return passage


def _pieces(passage: Passage) -> Iterator[Passage]:
    text, start = passage.text, 0
    while len(text) - start > _PART_CHARACTERS:
        least, most = start + _PART_CHARACTERS // 2, start + _PART_CHARACTERS
        end = text.rfind("\n", least, most) + 1 or text.rfind(" ", least, most) + 1 or most
        yield replace(passage, text=text[start:end], continued=start > 0)
        start = end
    yield replace(passage, text=text[start:], continued=True) if start else passage


def _from(reading: _Reading, entries: Iterable[Entry], start: Position, job: PageJob) -> Page:
    first_line = reading.outline.line_before(start.line)
    page, room = Page([], has_earlier=first_line > 0), job.characters
    for part in reading.parts(entries, job.detail, first_line):
        if part.position < start:
            page.has_earlier = True
        elif (room := room - part.size) < 0:
            page.later = part.position
            break
        else:
            page.parts.append(part)
    return page


def _before(reading: _Reading, entries: Iterable[Entry], end: Position, job: PageJob) -> Page:
    first_line = reading.outline.line_before(end.line, characters=job.characters)
    page, room = Page([], has_earlier=first_line > 0), job.characters
    held: deque[Part] = deque()
    for part in reading.parts(entries, job.detail, first_line):
        if part.position >= end:
            page.later = part.position
            break
        held.append(part)
        room -= part.size
        while room < 0:
            room += held.popleft().size
            page.has_earlier = True
    page.parts = list(held)
    return page


def _around(reading: _Reading, entries: Iterable[Entry], line: int, job: PageJob) -> Page:
    focus = bisect_left(reading.outline.lines, line)
    near: list[Entry] = []

    def keeping_near() -> Iterator[Entry]:
        for entry in entries:
            if abs(entry.index - focus) <= _NEAR_ENTRIES:
                near.append(entry)
            yield entry

    first_line = reading.outline.line_before(line, messages=job.context)
    parts = reading.parts(keeping_near(), job.detail, first_line)
    # One more than can be shown is kept on each side, to tell whether there is more.
    before: deque[Part] = deque(maxlen=job.context + 1)
    after: list[Part] = []
    marked = size = 0  # `marked` counts the parts of `after` up to the last that is marked.
    for part in parts:
        is_marked = reading.stands_at(part.passage, line)
        if not (after or is_marked or part.position.line >= line):
            before.append(part)
            continue
        after.append(part._replace(marked=is_marked))
        marked, size = len(after) if is_marked else marked, size + part.size
        if size > job.characters or len(after) > marked + job.context + _CALLS_AT_ONCE:
            break
    # What was asked for is shown in full, since a hit may lie in what the detail leaves out.
    whole = [each for each in reading.passages(near, "full") if reading.stands_at(each, line)]
    in_full = (size <= job.characters or marked < len(after)) and _can_stand_in(
        whole, after, job.characters // 2
    )
    middle = _with_whole(after[:marked], whole, line) if in_full else []
    skipped = marked if in_full else 0
    earlier, later = _share(
        list(reversed(before))[: job.context],
        after[skipped : marked + job.context],
        marked - skipped,
        job.characters - sum(part.size for part in middle),
    )
    rest = after[skipped + len(later) :]
    return Page(
        [*reversed(earlier), *middle, *later],
        has_earlier=first_line > 0 or len(before) > len(earlier),
        later=rest[0].position if rest else None,
    )


def _can_stand_in(whole: list[Passage], shown: list[Part], room: int) -> bool:
    entries = {each.entry for each in whole}
    fits = sum(len(each.text) + _LABEL_CHARACTERS for each in whole) <= room
    return fits and all(part.passage.entry in entries for part in shown if part.marked)


def _with_whole(shown: list[Part], whole: list[Passage], line: int) -> list[Part]:
    """`shown`, in which `whole` takes the place of the marked parts."""
    position = shown[0].position if shown else Position(line)
    parts = [part for part in shown if not part.marked]
    parts += (Part(position, passage, True) for passage in whole)
    return sorted(parts, key=lambda part: part.passage.line)


def _share(
    before: list[Part], after: list[Part], first: int, room: int
) -> tuple[list[Part], list[Part]]:
    """Fills the room outwards from the middle, after the `first` parts of `after`."""
    sides: tuple[list[Part], list[Part]] = [], []
    is_open = [True, True]
    turns = chain(((None, part) for part in after[:first]), zip_longest(before, after[first:]))
    for turn in turns:
        for side, part in enumerate(turn):
            if part and is_open[side]:
                if is_fitting := part.size <= room:
                    sides[side].append(part)
                    room -= part.size
                is_open[side] = is_fitting
    return sides
