"""What a selection says of the sessions whose project is in doubt."""

import shlex

from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import plural

_LISTED = 5


def may_belong(of: dicts.Coverage) -> list[str]:
    if not (doubted := of.get("mayBelong")):
        return []
    count = plural(sum(each["sessions"] for each in doubted), "more session")
    whose = "this project" if len(of["projects"]) == 1 else "these projects"
    return [f"{count} may belong to {whose}:", *_listed(doubted)]


def how_to_add(of: dicts.Coverage, *, repeats: bool = False) -> list[str]:
    if not (doubted := of.get("mayBelong")):
        return []
    named = [shlex.quote(path) for path in of["projects"]]
    # Some may be another project's, so no command takes them all at once.
    other = shlex.quote(doubted[0]["path"]) if len(doubted) == 1 else "DIR"
    flags = " ".join(f"--project {each}" for each in (*named, other))
    kept = named[0] if len(named) == 1 else "PROJECT"
    if repeats:  # Its selection is fixed, and what has turned up since is likely the new folder.
        return [f"If the project has moved there: miner projects join {other} {kept}"]
    return [
        f"To add them this once: {flags}",
        f"To add them for good: miner projects join {kept} {other}",
    ]


def excluded_in_doubt(of: dicts.Coverage) -> list[str]:
    if not (doubted := of.get("excludedInDoubt")):
        return []
    count = plural(sum(each["sessions"] for each in doubted), "session")
    return [
        f"{count} may belong to an excluded project, and so count among the excluded:",
        *_listed(doubted),
        "If one is a project of its own, say so: miner projects split DIR",
    ]


def _listed(doubted: list[dicts.Doubted]) -> list[str]:
    lines = [
        f"  {each['path'] or 'an unknown folder'} ({plural(each['sessions'], 'session')})"
        for each in doubted[:_LISTED]
    ]
    more = len(doubted) - _LISTED
    return lines + [f"  and {more:,} more, listed by `miner preview --json`"] * (more > 0)
