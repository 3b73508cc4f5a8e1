"""How the JSON documents of a run folder are written, and read whichever format they have.

Each kind of document has a stored type: a TypedDict that names every field on disk. It lies in the
`stored.py` of its package, apart from the classes that do the work, which are free to change.

A stored type may gain a field that is not required. Any other change needs a migration. Most files
are held by a digest, so a migration changes no file: it upgrades a document as that is read. A
document states its `formatVersion`, and one that states none has format 1.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import orjson

from minerd.base import disk
from minerd_protocol.errors import NewerFormat, RunDamaged

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T", bound=Mapping[str, Any])
VERSION_FIELD = "formatVersion"

# By the format that each leads to. Each changes a document of the given kind in place.
MIGRATIONS: dict[int, Callable[[str, dict[str, Any]], None]] = {}


def current_format() -> int:
    return max(MIGRATIONS, default=1)


def stamped(document: Mapping[str, Any]) -> Mapping[str, Any]:
    """The document as it is to be written."""
    return {**document, VERSION_FIELD: current_format()} if MIGRATIONS else document


def upgraded(kind: str, document: Any, path: Path) -> Any:
    """Raises ValueError if it is no document at all."""
    version = document.get(VERSION_FIELD, 1) if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError("no document of a run")
    if version > current_format():
        raise NewerFormat(f"{path} has format {version}, from a newer minerd.")
    for number in range(version + 1, current_format() + 1):
        MIGRATIONS[number](kind, document)
        document[VERSION_FIELD] = number
    return document


@dataclass(frozen=True)
class DocumentKind(Generic[T]):
    """Reading and writing block."""

    name: str
    stored_type: type[T]

    def named_fields(self, fields: Mapping[str, Any]) -> T:
        """Checks the fields, and leaves out at every depth those that the type does not name."""
        return self._adapter.validate_python(fields)

    def encode(self, document: T) -> bytes:
        return disk.as_json(stamped(document))

    def decode(self, data: bytes, path: Path) -> T:
        """Raises ValueError if the data is no such document."""
        return self.named_fields(upgraded(self.name, orjson.loads(data.decode("utf-8-sig")), path))

    def read(self, path: Path) -> T | None:
        """None if there is no such file."""
        try:
            return self.decode(path.read_bytes(), path)
        except FileNotFoundError:
            return None
        except ValueError:
            hint = "Restore it from a backup, or delete it to have that work done again."
            raise RunDamaged(f"{path} is not as it was written.", hint) from None

    @cached_property
    def _adapter(self) -> "TypeAdapter[T]":
        from pydantic import TypeAdapter  # It would double the start of a worker that only writes.

        return TypeAdapter(self.stored_type)
