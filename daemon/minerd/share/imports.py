"""Adds a loaded session to minerd's own source, unless a source has it already."""

from collections.abc import Sequence
from pathlib import Path

from minerd.base import disk
from minerd.catalog.listing import Listing
from minerd.share.loaded import CachedSession, Contents
from minerd_protocol.share import Imported


def add(
    stored: CachedSession, contents: Contents, target: Path, known: Sequence[Listing]
) -> Imported:
    """Blocks. Ids are not unique, so a session is the same only if its entries are too."""
    about = {"session_id": contents.session_id, "project": contents.project}
    folder = target.parent.resolve()
    shorter = None
    for listing in known:
        if listing.harness and listing.session_id == contents.session_id:
            held = set(memoryview(listing.fingerprints).cast("Q")) - {0}
            if held >= contents.fingerprints:
                return Imported(outcome="present", path=listing.path, **about)
            if held < contents.fingerprints and Path(listing.path).parent == folder:
                shorter = Path(listing.path)
    path = shorter or folder / target.name
    disk.make_folders(folder)
    disk.write(path, stored.path.read_bytes())
    return Imported(outcome="updated" if shorter else "added", path=str(path), **about)
