"""How a model names a place in a session. A handle is no path, and grants nothing by itself."""

import re
from typing import Literal, NamedTuple, cast

from xxhash import xxh3_64_hexdigest

from minerd.sessions.pages import Position

Side = Literal["at", "from", "before"]
_HANDLE = re.compile(r"([0-9a-f]{12})-(at|from|before)-([1-9][0-9]{0,11}(?:\.[0-9]{1,9})?)")


class Handle(NamedTuple):
    session: str
    side: Side
    position: Position

    @classmethod
    def parse(cls, text: str) -> "Handle | None":
        found = _HANDLE.fullmatch(text.strip("[]`'\" \n").removeprefix("hit "))
        return found and cls(found[1], cast(Side, found[2]), Position.parse(found[3]))

    def __str__(self) -> str:
        return f"{self.session}-{self.side}-{self.position}"


def session_digest(source: str) -> str:
    return xxh3_64_hexdigest(source.encode(errors="surrogateescape"))[:12]
