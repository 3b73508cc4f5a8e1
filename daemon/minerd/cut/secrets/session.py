"""A value that is known as a secret anywhere in a session is hidden everywhere in it.

The place that tells may come last, so all entries are surveyed before the first is rendered.
"""

import base64
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from urllib.parse import quote_from_bytes, unquote_to_bytes

import orjson
import re2

from minerd.cut.call_text import Scrub
from minerd.cut.secrets.finders import PRIVATE_KEY, Secret, byte_options, find_secrets
from minerd.cut.secrets.redact import PLACEHOLDER, key_lines, redact
from minerd.cut.secrets.values import is_common, is_wording
from minerd.cut.text import clean
from minerd.harnesses.entry import Entry, ToolCall

# A session with more text than this is read again instead of being held.
_MOST_HELD_BYTES = 24_000_000
_ENTRY_BYTES = 500

_LONGEST_KNOWN = 4096
_MOST_KNOWN_BYTES = 1_000_000
# A shorter value may be part of another word by chance.
_UNMISTAKABLE_LENGTH = 12

# A word that the session uses more often than this, or in more paths and names, is its vocabulary.
_MOST_USES = 30
_MOST_USES_IN_NAMES = 2
_NAME_BEFORE = re.compile(rb"(?:/|[A-Za-z0-9][_.-])\Z")
_NAME_AFTER = re.compile(rb"/|://|[_.-][A-Za-z0-9]")
_IN_A_WORD = re.compile(rb"[A-Za-z0-9]{2}")
# These end in a letter or a digit, and yet a word starts after them.
_LEAD_IN = re.compile(rb"(?:\\[nrt]|\\x[0-9a-f]{2}|%[0-9A-F]{2}|\s-[A-Za-z])\Z")


def survey(
    entries: Iterable[Entry], reread: Callable[[], Iterable[Entry]]
) -> tuple[Scrub, Iterable[Entry]]:
    """The session's scrubber, and its entries once more. `reread` serves if they are too many."""
    held: list[Entry] = []
    held_bytes, secrets = 0, SessionSecrets()
    for entry in entries:
        held_bytes += secrets.note(entry) + _ENTRY_BYTES
        if held_bytes <= _MOST_HELD_BYTES:
            held.append(entry)
        else:
            held.clear()

    def again() -> Iterable[Entry]:
        return held if held_bytes <= _MOST_HELD_BYTES else reread()

    secrets.spare_vocabulary(again)
    return secrets.scrubber(), again()


class SessionSecrets:
    """The values that the entries so far have given away. It must never be stored."""

    def __init__(self) -> None:
        self.size = 0  # Their bytes. It grows with each new one.
        self._kinds: dict[bytes, str] = {}
        self._ordinary: set[bytes] = set()

    def note(self, entry: Entry) -> int:
        """Returns the size of the entry's text."""
        data = text_of(entry)
        for value, kind in _values(data) if data else ():
            if value not in self._kinds and self.size < _MOST_KNOWN_BYTES:
                self._kinds[value] = kind
                self.size += len(value)
        return len(data)

    def spare_vocabulary(self, again: Callable[[], Iterable[Entry]]) -> None:
        """`again` gives all of the session's entries. Few sessions need it."""
        if words := {value: kind for value, kind in self._kinds.items() if is_wording(value)}:
            self._ordinary = _vocabulary(_Known(words), again())

    def scrubber(self) -> Scrub:
        kinds = {value: kind for value, kind in self._kinds.items() if value not in self._ordinary}
        known = _Known(kinds).find if kinds else None
        return lambda text: redact(clean(text), known)


def text_of(entry: Entry) -> bytes:
    """All that the entry holds, shown or not. No rule reads across the NUL between two parts."""
    parts = [entry.text, entry.thinking, entry.injected, entry.about, entry.error, entry.command]
    for call in (entry.script_call,) if entry.script_call else entry.calls:
        parts += _parts_of(call)
    return "\n\0\n".join(map(clean, filter(None, parts))).encode()


def _parts_of(call: ToolCall) -> list[str]:
    changes = list(chain(*call.changes))
    if call.action in ("shell", "read") or any(changes):
        return [call.target, *changes]
    # As JSON the names stand beside their values, but only unescaped strings show their lines.
    parts: list[str] = []
    with suppress(orjson.JSONEncodeError):
        parts.append(orjson.dumps(call.arguments).decode())
    waiting: list[object] = [call.arguments]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            parts.append(value)
        elif isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
    return parts


def _values(data: bytes) -> Iterator[tuple[bytes, str]]:
    for start, end, kind in find_secrets(data):
        secret = data[start:end]
        if kind == PRIVATE_KEY:
            yield from ((line, kind) for line in key_lines(secret))
        elif len(secret) <= _LONGEST_KNOWN and not is_common(secret):
            yield from ((form, kind) for form in _spellings(secret) if not is_common(form))


def _spellings(secret: bytes) -> list[bytes]:
    """The value as it stands, and as it would in a URL, in JSON or in base64."""
    text = secret.decode(errors="replace")
    plain = [text, unquote_to_bytes(secret).decode(errors="replace")]
    with suppress(ValueError):
        plain.append(json.loads(f'"{text}"'))
    forms = []
    for spelling in dict.fromkeys(plain):
        data = spelling.encode(errors="replace")
        escaped = json.dumps(spelling, ensure_ascii=False)[1:-1].encode(errors="replace")
        forms += [data, escaped, quote_from_bytes(data, safe="").encode()]
        if not is_wording(data):
            forms.append(base64.b64encode(data))
    return forms


class _Known:
    """Finds any of the values in one pass, however many they are."""

    def __init__(self, kinds: dict[bytes, str]) -> None:
        self._kinds = kinds
        options = byte_options()
        options.longest_match = True
        options.max_mem = 64 << 20
        pattern = b"|".join([PLACEHOLDER.encode(), *map(re2.escape, sorted(kinds))])
        self._search = re2.compile(pattern, options).search
        re2.purge()  # Or the library would keep the secrets of the last hundred sessions.

    def find(self, data: bytes) -> Iterator[Secret]:
        position = 0
        while match := self._search(data, position):
            start, position = match.span()
            kind = self._kinds.get(data[start:position])
            if kind and _stands_alone(data, start, position):
                yield Secret(start, position, kind)


def _stands_alone(data: bytes, start: int, end: int) -> bool:
    if end - start >= _UNMISTAKABLE_LENGTH and not is_wording(data[start:end]):
        return True
    if _IN_A_WORD.match(data, end - 1):
        return False
    glued = start and _IN_A_WORD.match(data, start - 1)
    return not glued or bool(_LEAD_IN.search(data, max(0, start - 4), start))


def _vocabulary(words: _Known, entries: Iterable[Entry]) -> set[bytes]:
    """The words that are ordinary in this session, such as the name of its project or database."""
    uses: Counter[bytes] = Counter()
    in_names: Counter[bytes] = Counter()
    for data in map(text_of, entries):
        found = list(words.find(data))
        told = {secret.start for secret in find_secrets(data)} if found else set()
        for start, end, _ in found:
            if start not in told:
                uses[data[start:end]] += 1
                if _NAME_BEFORE.search(data, max(0, start - 2), start) or _NAME_AFTER.match(
                    data, end
                ):
                    in_names[data[start:end]] += 1
    return {w for w in uses if uses[w] > _MOST_USES or in_names[w] > _MOST_USES_IN_NAMES}
