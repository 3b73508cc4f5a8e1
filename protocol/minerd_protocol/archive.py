"""The `archive.*` methods."""

from minerd_protocol._declare import Method
from minerd_protocol.base import Count, Model, NoParams, Params, Text
from minerd_protocol.selection import Doubted
from minerd_protocol.source import Problem


class ArchiveOnParams(Params):
    confirmed: bool = False
    """The user has agreed to unredacted copies that outlast a session's deletion."""
    workers: Count | None = None


class ArchiveSyncParams(Params):
    include_forgotten: bool = False
    """Take back every `archive.forget`, and copy those of its sessions that are still on disk."""
    workers: Count | None = None


class ArchiveForgetParams(Params):
    """A session must fit each kind of filter that is given."""

    projects: list[Text] = []
    """Folders or names, as in a selection."""
    sessions: list[Text] = []
    """Each is an id, a start or end that only one id has, or a path. Subagents go with it."""
    harnesses: list[str] = []
    since: str | None = None
    """With `until`, it takes the sessions all of whose cycles start in that timeframe."""
    until: str | None = None
    all: bool = False
    earlier_versions: bool = False
    """Remove only the earlier versions of rewritten sessions."""
    dry_run: bool = False
    """Only say what would be removed."""
    confirmed: bool = False
    plan_id: str | None = None
    """That of a dry run. If other sessions match by now, nothing is removed."""


class ArchiveOfferParams(Params):
    asking: bool = False
    """A person will be asked. That is due once even after a mere notice."""


class Expiry(Model):
    """A harness that deletes its sessions."""

    harness: str
    days: int
    """So long after a session's last change."""
    reason: str
    """The setting that says so, in words."""
    sessions: int
    overdue: int
    """So many are old enough already, and go when the harness next cleans up."""
    next_date: str
    """When the oldest session is or was due, in the caller's time zone."""


class ArchiveStatus(Model):
    on: bool
    path: str
    sessions: int
    only_archived: int
    """Those of the sessions that exist nowhere else."""
    bytes: int
    """What the copies take on disk."""
    original_bytes: int
    first_date: str | None
    last_date: str | None
    earlier_versions: int
    """Copies that are kept because a rewrite of their session dropped entries."""
    waiting: int
    """Sessions that are new or have changed since they were copied."""
    forgotten: int
    """Sessions on disk that are not copied, because of `archive.forget`."""
    in_databases: int
    """Sessions that are not copied, because they lie in a harness's database."""
    sources: list[str]
    """The folders that are kept current."""
    other_sources: list[str]
    """Those of the caller's that are not. `archive.sync` adds them."""
    expiries: list[Expiry]
    problems: list[Problem]
    """Sessions that could not be copied, and damaged copies."""
    failure: str | None
    """Why the daemon's last sync of its own accord came to nothing."""


class ArchiveSynced(ArchiveStatus):
    copied: int


class ArchiveForgotten(Model):
    removed: bool = False
    plan_id: str
    sessions: int
    only_archived: int
    """Those of which nothing is left afterwards."""
    on_disk: int
    """Those that their harness still has. They stay there, and are not copied again."""
    earlier_versions: int
    bytes: int
    first_date: str | None
    last_date: str | None
    straddling: int
    """Sessions that are kept because they lie partly outside the timeframe."""
    may_belong: list[Doubted]
    """Sessions that are kept because they only may belong to a named project."""


class ArchiveOffer(Model):
    expiries: list[Expiry]
    """Empty unless the offer is due."""


ARCHIVE_ON = Method(
    "archive.on", ArchiveOnParams, ArchiveSynced, "Keep a copy of every session, starting now."
)
ARCHIVE_OFF = Method("archive.off", NoParams, ArchiveStatus, "Stop copying. The copies stay.")
ARCHIVE_STATUS = Method("archive.status", NoParams, ArchiveStatus, "What the archive holds.")
ARCHIVE_SYNC = Method(
    "archive.sync",
    ArchiveSyncParams,
    ArchiveSynced,
    "Copy what is new, settled or not, and check every copy.",
)
ARCHIVE_FORGET = Method(
    "archive.forget",
    ArchiveForgetParams,
    ArchiveForgotten,
    "Remove sessions from the archive for good.",
)
ARCHIVE_OFFER = Method(
    "archive.offer",
    ArchiveOfferParams,
    ArchiveOffer,
    "Whether to offer the archive. It says so once.",
)
