"""The worker's job that brings a gist or a file into the cache."""

import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from minerd.base import disk
from minerd.harnesses.pi.unpack import BadExport, take_apart
from minerd.share.access import Access
from minerd.share.cache import Cache, Manifest
from minerd_protocol.errors import BadShareData, ShareNotFound

_PROBLEMS_LISTED = 100


@dataclass(frozen=True)
class LoadJob:
    source: str | Path  # A gist's id, or a file.
    access: Access
    cache: Cache

    @property
    def url(self) -> str | None:
        return f"{self.access.api}/gists/{self.source}" if isinstance(self.source, str) else None


def load(job: LoadJob) -> Manifest:
    source = job.source
    if isinstance(source, Path):
        data, name = _read(source, job.access), str(source)
        hint = "Pass a Pi session file, or what /export in Pi wrote."
    else:
        from minerd.share.github import fetch  # The daemon imports this module, and stays small.

        data, name = fetch(source, job.access), f"session.html in the gist {source}"
        hint = "Ask its owner to share it again with /share in Pi."
    if (size := len(data)) > job.access.max_bytes:
        raise job.access.too_large
    share_id = disk.digest(f"{job.url or source}\n{disk.digest(data)}".encode())[:16]
    if not job.url:
        with suppress(ShareNotFound):
            return job.cache.open(share_id)
    file = io.BytesIO(data)
    del data
    try:
        with file:
            session = take_apart(file)
    except BadExport as error:
        raise BadShareData(f"{name} holds no readable session: {error}.", hint) from None
    facts = {
        "path": None if job.url else str(source),
        "entries": len(session.entries),
        "system_prompt": session.prompt_from,
        "tools": session.tools_from,
        "damaged": len(session.damage),
        "problems": [
            {"path": name, "line": line, "reason": reason}
            for line, reason in session.damage[:_PROBLEMS_LISTED]
        ],
    }
    manifest = Manifest(share_id, str(source) if job.url else None, size, facts, {})
    return job.cache.put(manifest, session, job.url)


def _read(path: Path, access: Access) -> bytes:
    if not path.is_file():
        hint = "Name an HTML or JSONL export. Save the output of a pipe to a file first."
        raise BadShareData(f"{path} is not a regular file.", hint)
    if path.stat().st_size > access.max_bytes:
        raise access.too_large
    return path.read_bytes()
