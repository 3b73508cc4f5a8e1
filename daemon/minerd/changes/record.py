"""A change: what it does to which files, and for which finding."""

import base64
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from minerd.base import disk
from minerd.changes.files import Edit
from minerd.changes.patch import patch
from minerd.changes.stored import FORMAT, StoredChange, StoredEdit
from minerd.cut.tokens import estimate_tokens
from minerd_protocol.change import Change, ChangeAction, ChangedFile, ChangeForm


@dataclass(kw_only=True)
class Record:
    run_id: str
    run_path: str
    finding_id: str
    title: str
    projects: list[str]  # Those of the finding.
    form: ChangeForm
    action: ChangeAction = "add"
    text: str = ""
    path: Path | None = None
    root: Path = Path("/")
    edits: list[Edit] = field(default_factory=list)
    applied_at: datetime | None = None
    new_folders: list[Path] = field(default_factory=list)
    marked: bool = False
    undone_by: list[Edit] | None = None
    undo_key: str | None = None
    notes: list[str] = field(default_factory=list)  # These are not stored.

    @property
    def id(self) -> str:
        """Whoever names it has seen this very diff, of files with these very bytes."""
        edits = [list(_stored(edit).values()) for edit in self.edits]
        return disk.digest(disk.as_json([self.run_id, self.finding_id, edits]))[:16]

    @property
    def is_applied(self) -> bool:
        return self.applied_at is not None and self.undone_by is None

    def described(self) -> Change:
        exact = patch(self.edits, self.root)
        diff = exact.decode(errors="backslashreplace")
        return Change(
            change_id=self.id,
            run_id=self.run_id,
            finding_id=self.finding_id,
            title=self.title,
            form=self.form,
            action=self.action,
            text=self.text,
            path=str(self.path) if self.path else None,
            files=list(map(_described, self.edits)),
            diff=diff,
            diff_base64=None if diff.encode() == exact else _encoded(exact),
            root=str(self.root),
            applied=self.is_applied,
            applied_at=self.applied_at,
            notes=self.notes,
        )

    def stored(self) -> StoredChange:
        assert self.applied_at, "Only a change that is being made is stored."
        return {
            "formatVersion": FORMAT,
            "changeId": self.id,
            "runId": self.run_id,
            "runPath": self.run_path,
            "findingId": self.finding_id,
            "title": self.title,
            "projects": self.projects,
            "form": self.form,
            "action": self.action,
            "text": self.text,
            "path": str(self.path),
            "root": str(self.root),
            "appliedAt": self.applied_at.isoformat(),
            "edits": list(map(_stored, self.edits)),
            "newFolders": list(map(str, self.new_folders)),
            "marked": self.marked,
            "undoneBy": None if self.undone_by is None else list(map(_stored, self.undone_by)),
            "undoKey": self.undo_key,
        }

    @classmethod
    def load(cls, stored: StoredChange) -> "Record":
        undone_by = stored["undoneBy"]
        return cls(
            run_id=stored["runId"],
            run_path=stored["runPath"],
            finding_id=stored["findingId"],
            title=stored["title"],
            projects=stored["projects"],
            form=stored["form"],
            action=stored["action"],
            text=stored["text"],
            path=Path(stored["path"]),
            root=Path(stored["root"]),
            edits=list(map(_loaded, stored["edits"])),
            applied_at=datetime.fromisoformat(stored["appliedAt"]),
            new_folders=list(map(Path, stored["newFolders"])),
            marked=stored["marked"],
            undone_by=None if undone_by is None else list(map(_loaded, undone_by)),
            undo_key=stored.get("undoKey"),
        )


def _described(edit: Edit) -> ChangedFile:
    before, after = ((data or b"").decode(errors="replace") for data in (edit.before, edit.after))
    return ChangedFile(
        path=str(edit.path),
        is_new=edit.before is None,
        link=after if edit.is_link else None,
        tokens_before=estimate_tokens(before),
        tokens_after=0 if edit.is_link else estimate_tokens(after),
    )


def _encoded(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()


def _stored(edit: Edit) -> StoredEdit:
    before, after = _encoded(edit.before), _encoded(edit.after)
    return {"path": str(edit.path), "before": before, "after": after, "isLink": edit.is_link}


def _loaded(stored: StoredEdit) -> Edit:
    sides = stored["before"], stored["after"]
    before, after = (None if side is None else base64.b64decode(side) for side in sides)
    return Edit(Path(stored["path"]), before, after, stored["isLink"])
