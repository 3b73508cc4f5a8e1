"""The places where agents, their front ends and people put worktrees."""

import re
from collections.abc import Callable
from typing import NamedTuple

from minerd.catalog.projects.paths import PART_NAMES, SHELF_NAMES, is_home, last_name, parent_of


class Layout(NamedTuple):
    """What a path says of the worktree that it lies in. It may say nothing of the repository."""

    top: str
    holder: str  # The folder that was made to hold worktrees.
    main: str = ""  # The repository's own folder.
    name: str = ""  # The repository's name.
    store: str = ""  # It holds worktrees of this repository alone.


# The fixed parts of the layouts below, for whoever has to guess at a path.
FOLDER_NAMES = frozenset(
    str.split(
        ".claude .claude-worktrees .codex .conductor .cursor .local .superset .vibe-kanban "
        ".worktree .worktrees conductor opencode share var vibe-kanban workspaces worktree "
        "worktrees"
    )
)
SUFFIXES = (".worktrees", "-worktrees", "_worktrees", "__worktrees", "-wt")

_ANY_SIGN = re.compile(r"trees?/|wt/|conductor/|\.git/|vibe-kanban")


def _pattern(holder: str, rest: str) -> re.Pattern[str]:
    return re.compile(rf"(?P<top>(?P<holder>{holder})/{rest})(?:/|$)", re.S)


# These lie apart from the repository, wherever the user's home is.
_OF_TOOLS = [
    _pattern(r".*/\.?codex[^/]*/worktrees", r"[^/]+/(?P<name>[^/]+)"),
    _pattern(r".*/\.?vibe-kanban(?:[^/]*/worktrees|-workspaces)", r"[^/]+(?:/(?P<name>[^/]+))?"),
    _pattern(r".*/opencode/worktree", r"(?P<store>[^/]+)/[^/]+"),
    _pattern(r".*/\.claude-squad/worktrees", r"(?:[^/]+(?:/[^/]+)?_[0-9a-f]{8,}|[^/]+)"),
    _pattern(
        r".*/(?:conductor/workspaces|\.(?:cursor|superset)/worktrees)",
        r"(?P<store>(?P<name>[^/]+?)(?:__(?i:wsl|ssh|workspace)_[^/]*)?)/[^/]+",
    ),
]
# These lie in the repository, or else on a shelf, with a subfolder for each repository.
_INSIDE = _pattern(
    r"(?P<base>.*)/(?:\.[^/]+/worktrees|\.(?:[^/]+-)?worktrees?|\.trees|\.wt|\.conductor)", "[^/]+"
)
_SHELVED = _pattern(r".*/_*(?:(?:git|agents?|claude|codex)[_-])?worktrees", "[^/]+")
_BESIDE = _pattern(r"(?P<main>.*/[^/]*[^/._-])[._-]+(?:worktrees?|wt)", "[^/]+")
_BARE = _pattern(r"(?P<main>.*/[^/]+\.git)", "[^/]+")
# Some tools shelve by a hash of the repository's path: in hexadecimal or, as Paseo, in base 36.
_HASH = re.compile(r"(?=.*\d)[0-9a-f-]{8,}|[0-3][0-9a-z]{7}")


def layout_of(key: str, holds_many: Callable[[str], bool]) -> Layout | None:
    """The innermost, since worktrees get made in worktrees. `holds_many` says of a folder that it
    is no repository."""
    if not _ANY_SIGN.search(key):
        return None
    layouts = []
    for found in filter(None, (pattern.match(key) for pattern in _OF_TOOLS)):
        parts = found.groupdict()
        store = f"{found['holder']}/{parts['store']}" if "store" in parts else ""
        layouts.append(Layout(found["top"], found["holder"], "", parts.get("name") or "", store))
    if (inside := _INSIDE.match(key)) and _is_in_repository(inside, holds_many):
        layouts.append(Layout(inside["top"], inside["holder"], inside["base"]))
    for found in filter(None, (inside, _SHELVED.match(key))):
        layouts.append(_shelved(key, found["top"]))
    for found in filter(None, (_BESIDE.match(key), _BARE.match(key))):
        layouts.append(Layout(found["top"], found["holder"], found["main"]))
    # Of equals the first counts, so the order above goes from the sure to the vague.
    return max(layouts, key=lambda layout: len(layout.holder), default=None)


def _is_in_repository(found: re.Match[str], holds_many: Callable[[str], bool]) -> bool:
    base = found["base"]
    # Claude Code puts its own into the repository, even into one that is called `/workspace`.
    if found["holder"].endswith("/.claude/worktrees") and last_name(base).lower() in SHELF_NAMES:
        return not is_home(base, "/")
    return not holds_many(base)


def _shelved(key: str, first: str) -> Layout:
    second = key[len(first) + 1 :].partition("/")[0]
    if not second or second in PART_NAMES:
        return Layout(first, parent_of(first))
    name = "" if _HASH.fullmatch(last_name(first)) else last_name(first)
    return Layout(f"{first}/{second}", parent_of(first), "", name, first)
