"""Many patterns, tried in one linear pass over text that anyone may have written."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar

import re2

Meaning = TypeVar("Meaning")


class PatternSet(Generic[Meaning]):
    """RE2 patterns, each with what a match means. They are compiled when first used."""

    def __init__(self, rows: Iterable[tuple[str, Meaning]], options: Any = None) -> None:
        self._rows = list(rows)
        self._options = options

    @cached_property
    def _compiled(self) -> Any:
        compiled = re2.Set.SearchSet(self._options)
        for pattern, _ in self._rows:
            compiled.Add(pattern.encode())
        compiled.Compile()
        return compiled

    def matching(self, text: str | bytes) -> list[Meaning]:
        """The meanings of the patterns found in `text`, in the order of the rows."""
        # Histories hold lone surrogates, which RE2 would refuse to encode.
        data = text.encode(errors="replace") if isinstance(text, str) else text
        found = self._compiled.Match(data)
        return [self._rows[index][1] for index in sorted(found)] if found else []
