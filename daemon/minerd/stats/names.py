"""The only text that is stored: names. What is typed in the place of a name could be anything."""

import re
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import NamedTuple

from minerd.catalog.projects.place import Place
from minerd.stats.cycle import stored_key

NAMELESS = "(unknown)"
_MALFORMED = "(malformed)"
_NAME = re.compile(r"[^\s/\\]{1,128}")
_URL_OPENING = re.compile(r"\w+://(?:[^/@]*@)?")
_PATH = re.compile(r"(?:^|/)(?:\.*|~|[A-Za-z]:)/|\\|\.(?:gguf|bin|safetensors)$")


@lru_cache(1024)
def plain_name(name: str) -> str:
    """The name of a tool, skill or thinking level. A model may call a tool by a whole command."""
    return name if not name or _NAME.fullmatch(name) else _MALFORMED


@lru_cache(1024)
def model_name(name: str) -> str:
    """Local servers name a model by the path of its file."""
    name = _URL_OPENING.sub("", name[:1000])
    if _PATH.search(name):
        provider, slash, _ = name.partition("/")
        file = PureWindowsPath(name).name
        name = f"{provider}/{file}" if slash and not _PATH.search(f"{provider}/") else file
    return name[:200]


class Folder(NamedTuple):
    """A session's place, as the table `folders` holds it. Its project is settled at each query."""

    key: int
    # The key of the folder alone. The first release stored that of its repository, if it saw one.
    project: int
    name: str  # The last name of that folder.
    within: list[int]  # The keys of the folders that it lies in.


def place_key(place: Place) -> int:
    """One folder may have held several repositories."""
    return stored_key(*place) if place.address or place.main else stored_key(place.folder)


def folder_of(place: Place) -> Folder:
    whole = prefix_of(place.folder)
    within = {stored_key(whole[: end + 1]) for end, each in enumerate(whole) if each == "/"}
    name = PureWindowsPath(place.folder).name[:255] or NAMELESS  # Splits at either slash.
    return Folder(place_key(place), stored_key(place.folder), name, sorted(within))


def prefix_of(folder: str) -> str:
    return folder.replace("\\", "/").rstrip("/") + "/"
