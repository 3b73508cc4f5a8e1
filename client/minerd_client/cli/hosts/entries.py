"""minerd's entry among the MCP servers of a settings file.

The hosts' own commands format the whole file anew. Here the text is edited, and then parsed to
see that nothing else has changed.
"""

import json
import re
import tomllib
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import NamedTuple

from minerd_client._messages import Json
from minerd_protocol import _toml

_NAME = "minerd"
_BOM = "\ufeff"


class Entry(ABC):
    _servers: str

    def read(self, text: str) -> Json | None:
        """Raises ValueError."""
        return self._split(text)[0]

    def changed(self, text: str, server: Json | None) -> str | None:
        """Without the entry if `server` is None. Returns None if it cannot be done safely."""
        before, rest = self._split(text)
        with suppress(ValueError):
            changed = text if before is None else self._without(text)
            changed = changed if server is None else self._with(changed, server)
            return changed if self._split(changed) == (server, rest) else None
        return None

    def _split(self, text: str) -> tuple[Json | None, Json]:
        document = self._parse(text.removeprefix(_BOM)) if text.strip() else {}
        servers = document.setdefault(self._servers, {}) if isinstance(document, dict) else None
        if not isinstance(servers, dict) or not isinstance(servers.get(_NAME, {}), dict):
            raise ValueError(f"{self._servers} does not list servers by name")
        return servers.pop(_NAME, None), document

    @abstractmethod
    def _parse(self, text: str) -> Json: ...

    @abstractmethod
    def _with(self, text: str, server: Json) -> str: ...

    @abstractmethod
    def _without(self, text: str) -> str: ...


class TomlEntry(Entry):
    _servers = "mcp_servers"
    _HEADER = re.compile(rf"""[ \t]*\[ *mcp_servers *\. *["']?{_NAME}["']? *[.\]]""")

    def _parse(self, text: str) -> Json:
        return tomllib.loads(text)

    def _with(self, text: str, server: Json) -> str:
        newline = "\r\n" if "\r\n" in text else "\n"
        lines = [f"[mcp_servers.{_NAME}]", *(_toml.pair(*each) for each in server.items())]
        # It always begins with a line break, which is taken out with it.
        return text + "".join(newline + line for line in lines) + newline

    def _without(self, text: str) -> str:
        kept = ""
        for table in re.split(r"(?m)^(?=[ \t]*\[[\w\"' \[])", text):
            if not self._HEADER.match(table):
                kept += table
                continue
            # Comments at its end belong to the next table.
            after = re.sub(r"(?s)\A.*^[ \t]*[^#\s][^\n]*\n?", "", table, flags=re.M)
            is_last = not after and text.endswith(table)
            kept = re.sub(r"\r?\n\Z" if is_last else r"(?<=\n)\r?\n\Z", "", kept) + after
        return kept


class _Member(NamedTuple):
    lead: int  # Right after the brace or the comma before it.
    value: int
    end: int


class JsonEntry(Entry):
    _servers = "mcpServers"
    # By these exact forms, what minerd made is told from an empty one that was there.
    _NEW_FILE, _NEW_SERVERS = "{\n\n}\n", "{  }"
    _KEY = re.compile(r'\s*("(?:[^"\\]|\\.)*")\s*:\s*')
    _COMMA = re.compile(r"\s*,")

    def _parse(self, text: str) -> Json:
        document: Json = json.loads(text)
        return document

    def _with(self, text: str, server: Json) -> str:
        text = text if text.strip() else self._NEW_FILE
        if self._servers not in self._members(text, top := text.index("{")):
            text = self._insert(text, top, self._servers, self._NEW_SERVERS)
        servers = self._members(text, top)[self._servers].value
        return self._insert(text, servers, _NAME, json.dumps(server, ensure_ascii=False))

    def _without(self, text: str) -> str:
        servers = self._members(text, top := text.index("{"))[self._servers].value
        text = self._delete(text, servers, _NAME)
        if text.startswith(self._NEW_SERVERS, servers):
            text = self._delete(text, top, self._servers)
        return "" if text == self._NEW_FILE else text

    def _members(self, text: str, brace: int) -> dict[str, _Member]:
        members, lead = {}, brace + 1
        while key := self._KEY.match(text, lead):
            end = json.JSONDecoder().raw_decode(text, key.end())[1]
            members[json.loads(key[1])] = _Member(lead, key.end(), end)
            if not (comma := self._COMMA.match(text, end)):
                break
            lead = comma.end()
        return members

    def _insert(self, text: str, brace: int, name: str, value: str) -> str:
        """As the first member, indented like the one that was."""
        rest = text[brace + 1 :]
        if not self._members(text, brace):
            return f'{text[: brace + 1]}"{name}": {value}{rest}'
        indent = rest[: len(rest) - len(rest.lstrip())]
        return f'{text[: brace + 1]}{indent}"{name}": {value},{rest}'

    def _delete(self, text: str, brace: int, name: str) -> str:
        lead, _, end = self._members(text, brace)[name]
        if comma := self._COMMA.match(text, end):
            return text[:lead] + text[comma.end() :]
        return text[: lead - (lead > brace + 1)] + text[end:]
