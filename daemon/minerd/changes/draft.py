"""A change while it is worked out. Nothing is written, but all of it blocks."""

import codecs
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from minerd.changes import files
from minerd.changes.destination import TO, Destination
from minerd.changes.files import Edit
from minerd.changes.wording import Wording
from minerd.harnesses.harness import Environment, Harness, home_of
from minerd.harnesses.loading import real
from minerd.harnesses.start import Start
from minerd_protocol._remedies import remedy
from minerd_protocol._wording.formats import from_home
from minerd_protocol.change import ChangeAction
from minerd_protocol.errors import ChangeRefused


@dataclass
class Draft:
    wording: Wording
    where: Destination
    environment: Environment
    earlier: dict[Path, Edit]  # The files as the proposals before this one would leave them.
    done: frozenset[Path]  # Here an earlier change for the same finding still stands.
    action: ChangeAction = "add"
    path: Path | None = None  # The first file that has the words, or is to have them.
    edits: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def planned(self) -> dict[Path, Edit]:
        return self.earlier | {edit.path: edit for edit in self.edits}

    def start(self, folder: Path | None = None) -> Start:
        return Start(folder or self.where.folder, self.environment, frozenset(self.planned))

    def exists(self, path: Path) -> bool:
        return path in self.planned or os.path.lexists(path)

    def real(self, path: Path) -> Path:
        """Links that are only planned are followed too."""
        if (edit := self.planned.get(path)) and edit.is_link and edit.after:
            path = path.parent / os.fsdecode(edit.after)
        return real(path)

    def followed(self, path: Path) -> Path:
        """History names the folder, so a link in it must not lead a rule into just any file."""
        target, where = self.real(path), self.where
        is_inside = target.is_relative_to(where.folder) and ".git" not in target.parts
        if is_inside or target.suffix.lower() == ".md" or where.is_users_own or where.named:
            return target
        raise ChangeRefused(
            f"{path} is a link to {target}, which is neither Markdown nor a file of the project.",
            remedy("If you mean that file, name it with {}.", TO),
        )

    def read(self, path: Path) -> bytes | None:
        if edit := self.planned.get(path):
            return edit.after
        data = files.read(path)
        if data and (b"\0" in data or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))):
            message = f"{path} is in UTF-16 or is no text, and agents expect UTF-8."
            raise ChangeRefused(message, "Save it as UTF-8, and try again.")
        return data

    def write(self, path: Path, data: bytes) -> None:
        if path.exists() and not os.access(path, os.W_OK):
            hint = remedy("Make it writable, or name another file with {}.", TO)
            raise ChangeRefused(f"{path} is read-only.", hint)
        self.edits.append(Edit(path, self.read(path), data))

    def link(self, path: Path, target: Path) -> None:
        relative = os.fsencode(os.path.relpath(target, path.parent))
        self.edits.append(Edit(path, None, relative, is_link=True))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def shown(self, *paths: Path) -> str:
        return " and ".join(from_home(str(path), str(home_of(self.environment))) for path in paths)


def titles(harnesses: Iterable[Harness]) -> str:
    return " and ".join(harness.title for harness in harnesses)
