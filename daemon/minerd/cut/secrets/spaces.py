"""Text from pages, chats and phones has spaces that only look like the one in ASCII.

The rules read a copy with plain spaces, so that none of them has to know the others.
"""

import re
from bisect import bisect_left, bisect_right

_SPACES = "\xa0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
_PLAIN = {
    **{space.encode(): b" " for space in _SPACES},
    **{mark.encode(): b"" for mark in _INVISIBLE},
    "\N{FULLWIDTH EQUALS SIGN}".encode(): b"=",
}
ODD_SPACE = b"|".join(_PLAIN).decode()
_ODD_SPACE = re.compile(ODD_SPACE.encode())


class Respaced:
    """`data` is the copy, and `span` leads back from it."""

    def __init__(self, original: bytes) -> None:
        self.data = _ODD_SPACE.sub(lambda odd: _PLAIN[odd[0]], original)
        # For each replacement: where it ends in the copy, and how many bytes are gone by then.
        self._ends: list[int] = []
        self._gone = [0]
        for odd in _ODD_SPACE.finditer(original):
            self._gone.append(self._gone[-1] + len(odd[0]) - len(_PLAIN[odd[0]]))
            self._ends.append(odd.end() - self._gone[-1])

    def span(self, start: int, end: int) -> tuple[int, int]:
        # The last byte may itself be a replacement, which must not be cut in two.
        last = bisect_right if self.data[end - 1] in b" =" else bisect_left
        return (
            start + self._gone[bisect_right(self._ends, start)],
            end + self._gone[last(self._ends, end)],
        )
