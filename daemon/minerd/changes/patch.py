"""Edits as a patch that `git apply` takes."""

import difflib
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from minerd.changes.files import Edit
from minerd.harnesses.start import Start


def root_of(folders: Iterable[Path]) -> Path:
    """Blocks. git takes a patch's paths from the top of its work tree."""
    common = Path(os.path.commonpath(list(folders) or [Path("/")]))
    return (Start(common, {}).from_the_root() or [common])[0]


def patch(edits: Iterable[Edit], root: Path) -> bytes:
    return b"".join(line for edit in edits for line in _lines(edit, root))


def _lines(edit: Edit, root: Path) -> Iterator[bytes]:
    old, new = (_quoted(side + bytes(edit.path.relative_to(root))) for side in (b"a/", b"b/"))
    yield b"diff --git %s %s\n" % (old, new)
    if edit.before is None:
        yield b"new file mode %s\n" % (b"120000" if edit.is_link else b"100644")
        old = b"/dev/null"
    # To git only a line feed ends a line.
    before, after = (io.BytesIO(data or b"").readlines() for data in (edit.before, edit.after))
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, old, new):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: bytes) -> bytes:
    def is_special(byte: int) -> bool:
        return byte < 0x20 or byte in b'"\\\x7f'

    if b" " not in name and not any(map(is_special, name)):
        return name
    return b'"%s"' % b"".join(b"\\%03o" % b if is_special(b) else bytes([b]) for b in name)
