"""What is remembered of projects, in the state folder. Unlike the catalog it cannot be made again,
since folders and sessions get deleted. All of it blocks."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

import orjson
from pydantic import TypeAdapter, ValidationError

from minerd.base import disk
from minerd.catalog.projects.looking import Checkout, Look
from minerd.catalog.projects.place import Place
from minerd.catalog.walk import stamp_of
from minerd_protocol.errors import BadConfig

T = TypeVar("T")
_MOST_KEPT = 20  # Of the repositories, or the targets, that one path has had.


@dataclass
class Evidence:
    """`folders.json`. Fields may be added, and never changed. In each list the latest is last."""

    epoch: str = field(default_factory=lambda: secrets.token_hex(8))
    # Each place, with the time of its first session.
    places: list[tuple[Place, int]] = field(default_factory=list)
    checkouts: dict[str, list[Checkout]] = field(default_factory=dict)
    links: dict[str, list[str]] = field(default_factory=dict)

    def add_places(self, places: Mapping[Place, int]) -> bool:
        """Returns whether anything was new, as does `add_look`."""
        known = dict(self.places)
        new = {place: time for place, time in places.items() if time < known.get(place, time + 1)}
        if new:
            self.places = list((known | new).items())
        return bool(new)

    def add_look(self, look: Look) -> bool:
        changes = [_put_last(self.links, key, real) for key, real in look.links.items()]
        for top, checkout in look.checkouts.items():
            # A worktree whose repository is gone has nothing to add to what was known of it.
            if checkout.clone or checkout.address or not self._had(top, checkout.main):
                changes.append(_put_last(self.checkouts, top, checkout))
        return any(changes)

    def _had(self, top: str, main: str) -> bool:
        return top in self.checkouts and self.checkouts[top][-1].main == main


def _put_last(lists: dict[str, list[T]], key: str, item: T) -> bool:
    earlier = lists.get(key, [])
    if earlier[-1:] == [item]:
        return False
    lists[key] = [*(each for each in earlier if each != item), item][-_MOST_KEPT:]
    return True


@dataclass
class Decisions:
    """`projects.json`: what the user said, by the keys of folders. Fields may be added."""

    joined: dict[str, str] = field(default_factory=dict)  # Each is part of the other's project.
    apart: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)


class MemoryFile(Generic[T]):
    """It is read again whenever something else has changed or deleted it."""

    def __init__(self, path: Path, kind: type[T], hint: str) -> None:
        self._path, self._kind, self._hint = path, kind, hint
        self._adapter = TypeAdapter(kind)
        self._stamp = ""
        self._content = kind()

    def read(self) -> T:
        if (stamp := self._stamp_now()) != self._stamp:
            try:
                self._content = self._parse() if stamp else self._kind()
            except (ValidationError, UnicodeDecodeError):
                raise BadConfig(f"{self._path} is not as minerd wrote it.", self._hint) from None
            self._stamp = stamp
        return self._content

    def write(self, content: T) -> None:
        disk.make_folders(self._path.parent)
        disk.write(self._path, orjson.dumps(content, default=list))
        self._content, self._stamp = content, self._stamp_now()

    def _parse(self) -> T:
        return self._adapter.validate_json(self._path.read_text("utf-8-sig"))

    def _stamp_now(self) -> str:
        try:
            return stamp_of(self._path.stat())
        except FileNotFoundError:
            return ""
