"""What is said of the archive."""

from collections.abc import Iterator

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import format_size, harness_name, plural

CONSENT = (
    "The archive keeps a compressed copy of every session on this machine, readable only by you.\n"
    "The copies are not redacted, and deleting a session in its harness no longer deletes it:\n"
    "that takes `miner archive forget`."
)
HOW_TO_KEEP = "`miner archive on` keeps a private copy of each session."
_PROBLEMS_SHOWN = 10


def expiry(of: dicts.Expiry) -> str:
    name = harness_name(of["harness"])
    rule = (
        f"{name} deletes a session {plural(of['days'], 'day')} after its last use ({of['reason']})."
    )
    if of["overdue"]:
        are = "is" if of["overdue"] == 1 else "are"
        count = plural(of["overdue"], "session")
        return f"{rule}\n{count} {are} that old already, and can go at its next start."
    return f"{rule}\nYour oldest will go on {of['nextDate']}."


def holdings(of: dicts.ArchiveStatus) -> str:
    return f"{plural(of['sessions'], 'session')} in {format_size(of['bytes'])}"


def status(of: dicts.ArchiveStatus) -> Iterator[str]:
    has_copies = of["sessions"] or of["earlierVersions"]
    if of["on"]:
        yield "The archive is on."
    elif has_copies:
        yield "The archive is off. Its copies are read until `miner archive forget` removes them."
    else:
        yield f"The archive is off. {HOW_TO_KEEP}"
    if of["on"] or has_copies:
        yield from (f"{name:<11}{value}" for name, value in _rows(of))
    if not of["on"]:
        yield from map(expiry, of["expiries"])
    yield from troubles(of)


def _rows(of: dicts.ArchiveStatus) -> Iterator[tuple[str, str]]:
    yield "Sessions", f"{of['sessions']:,}{_span(of['firstDate'], of['lastDate'])}"
    yield "Only here", f"{of['onlyArchived']:,}"
    yield "Size", f"{format_size(of['bytes'])}, for {format_size(of['originalBytes'])} of history"
    yield "Folder", of["path"]
    for index, source in enumerate(of["sources"]):
        yield "" if index else "Copies", source
    if of["waiting"]:
        yield "Waiting", f"{of['waiting']:,} new or changed, to be copied once settled"
    if count := of["earlierVersions"]:
        yield "Rewritten", f"{plural(count, 'earlier version')} kept, with entries since removed"
    if of["forgotten"]:
        undo = "`miner archive sync --include-forgotten` copies them"
        yield "Forgotten", f"{of['forgotten']:,} still on disk and left out; {undo}"
    if of["inDatabases"]:
        yield "Left out", f"{of['inDatabases']:,} in a harness's database"


def troubles(of: dicts.ArchiveStatus) -> Iterator[str]:
    for source in of["otherSources"]:
        yield f"{source} is not archived. `miner archive sync` adds it."
    if of["failure"]:
        yield f"The last sync failed: {of['failure']}"
    for problem in of["problems"][:_PROBLEMS_SHOWN]:
        yield f"{problem['path']}: {problem['reason']}"
    if more := of["problems"][_PROBLEMS_SHOWN:]:
        yield f"and {plural(len(more), 'more problem')}, listed by --json"


def to_forget(of: dicts.ArchiveForgotten) -> Iterator[str]:
    verb = "Removed" if of["removed"] else "This removes"
    what = plural(of["sessions"], "session")
    if not of["onlyArchived"] and not of["onDisk"] and of["earlierVersions"]:
        what = f"{plural(of['earlierVersions'], 'earlier version')} of {what}"
    if of["sessions"]:
        span = _span(of["firstDate"], of["lastDate"])
        yield f"{verb} {what} from the archive ({format_size(of['bytes'])}{span})."
    if of["onlyArchived"] and not of["removed"]:
        yield f"  {of['onlyArchived']:,} only in the archive: gone for good."
    if of["onDisk"] and not of["removed"]:
        after = "not copied again, but mined and searched until deleted there"
        yield f"  {of['onDisk']:,} still on disk: {after}."
    if of["straddling"] and not of["removed"]:
        yield f"It keeps {plural(of['straddling'], 'session')} partly outside that timeframe."
    for each in [] if of["removed"] else of["mayBelong"]:
        count = plural(each["sessions"], "session")
        yield f"It keeps {count} of {each['path']}, which may be that project too."


def _span(first: str | None, last: str | None) -> str:
    if not first:
        return ""
    return f", on {first}" if first == last else f", from {first} to {last}"
