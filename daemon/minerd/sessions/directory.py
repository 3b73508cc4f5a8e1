"""All of a caller's sessions, by the names that people have for them. All of it blocks."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from minerd.base.caller import Caller
from minerd.catalog.listing import Listing
from minerd_protocol._wording.formats import printable

_SHORTEST_REFERENCE = 8
# Any other id would need quoting, or could pass for an option, a path or a line.
_PLAIN = re.compile(r"\w[\w.-]{0,99}", re.ASCII)
_WITH_LINE = re.compile(r"(.+?):([0-9]{1,12}):?", re.S)
_LAST_CHARACTER = "\U0010ffff"


class Typed(NamedTuple):
    name: str
    line: int | None


def readings(typed: str) -> list[Typed]:
    """What the text may mean, as it is typed or as it is copied from a summary or a report."""
    bare = typed.strip().strip("`'\"").strip()
    if bare.startswith("file://"):
        bare = unquote(bare.removeprefix("file://"))
    found = [Typed(name, None) for name in dict.fromkeys([typed, bare]) if name.strip()]
    if with_line := _WITH_LINE.fullmatch(bare):
        found.append(Typed(with_line[1], max(1, int(with_line[2]))))
    return found


def last_prompt(item: Listing) -> int:
    return (max(item.starts) if item.cycle_starts else 0) or item.header_time


def newest_first(sessions: Iterable[Listing]) -> list[Listing]:
    """Sessions of one moment keep their order, which in the catalog is that of their paths."""
    return sorted(sessions, key=last_prompt, reverse=True)


def _stem(name: str) -> str:
    return name.removesuffix(".jsonl.zst").removesuffix(".jsonl")


class Directory:
    def __init__(self, listings: Iterable[Listing]) -> None:
        self._files = list(listings)
        self._sessions = [item for item in self._files if item.status == "session"]

    @classmethod
    def around(cls, some: Iterable[Listing], listings: Iterable[Listing]) -> "Directory":
        """It is quicker to make, and knows only enough for the references of these sessions."""
        names = (name for item in some for name in (item.session_id, _stem(item.name)))
        starts = tuple({name[:_SHORTEST_REFERENCE] for name in names if name})
        return cls(
            item
            for item in (listings if starts else ())
            if item.session_id.startswith(starts) or item.name.startswith(starts)
        )

    def at_path(self, typed: str, caller: Caller) -> list[Listing]:
        """What is listed there, even if it is no usable session."""
        path = str(caller.path(typed))
        spellings = {path, os.path.realpath(path)}
        found = [item for item in self._files if item.source in spellings]
        if not found and "\\" in typed:  # A terminal and a summary show control characters so.
            return [item for item in self._files if printable(item.source) in spellings]
        return found

    def named(self, typed: str) -> list[Listing]:
        """By its id or its file's name, or else by the start of either."""
        if "/" in typed:
            # A harness may have moved or compressed the file since it was quoted.
            stem = _stem(os.path.basename(typed))
            alike = [item for item in self._starting(stem) if _stem(item.name) == stem]
            ending = [item for item in alike if item.source.endswith(f"/{typed}")]
            return ending or (alike if _has_id(stem, alike) else [])
        stem = _stem(typed)
        starting = self._starting(stem) if stem else []
        exact = [item for item in starting if item.name == typed and stem != typed] or [
            item for item in starting if stem in (item.session_id, _stem(item.name))
        ]
        return _owners(exact or (starting if stem == typed else []))

    def reference(self, item: Listing) -> str:
        for name in item.session_id, _stem(item.name):
            if _PLAIN.fullmatch(name):
                for length in range(min(_SHORTEST_REFERENCE, len(name)), len(name) + 1):
                    if name[length - 1].isalnum() and self.named(name[:length]) == [item]:
                        return name[:length]
        return item.source

    def parent(self, item: Listing) -> Listing | None:
        if item.started_by:
            named = [each for each in self.named(item.started_by) if each is not item]
            if found := [each for each in named if each.started_by != item.started_by]:
                return found[0]
        above = (self._by_own_folder.get(folder) for folder in _upwards(item.path))
        return next((each for each in above if each and each.harness == item.harness), None)

    def subagents(self, item: Listing) -> list[Listing]:
        folder = f"{_stem(item.path)}/"
        possible = (
            each
            for each in self._sessions
            if (each.started_by and each.started_by == item.session_id)
            or each.path.startswith(folder)
        )
        own = (each for each in possible if self.parent(each) is item)
        return sorted(own, key=lambda each: (each.header_time, each.source))

    def _starting(self, start: str) -> list[Listing]:
        found: dict[int, None] = {}
        for names, order in self._names:
            first = bisect_left(order, start, key=names.__getitem__)
            end = bisect_left(order, start + _LAST_CHARACTER, first, key=names.__getitem__)
            found |= dict.fromkeys(order[first:end])
        return [self._sessions[position] for position in found]

    @cached_property
    def _names(self) -> list[tuple[list[str], list[int]]]:
        """The sessions' ids, and their files' names, each with the order that sorts them."""
        kinds = [s.session_id for s in self._sessions], [s.name for s in self._sessions]
        return [(names, sorted(range(len(names)), key=names.__getitem__)) for names in kinds]

    @cached_property
    def _by_own_folder(self) -> dict[str, Listing]:
        """Harnesses keep a session's subagents below a folder that is named after its file."""
        return {_stem(item.path): item for item in self._sessions if not item.key}


def _owners(found: Sequence[Listing]) -> list[Listing]:
    """A subagent or a fork may bear another's id. The session that is named after it owns it."""
    owned = {item.session_id for item in found if item.session_id in item.name}
    return [item for item in found if item.session_id in item.name or item.session_id not in owned]


def _has_id(stem: str, sessions: Iterable[Listing]) -> bool:
    """A name such as `session.jsonl` says nothing of which session it was in another folder."""
    return any(item.session_id and item.session_id in stem for item in sessions)


def _upwards(path: str) -> Iterator[str]:
    while (path := os.path.dirname(path)) not in ("", "/"):
        yield path
