"""The only text that is stored: names. What is typed in the place of a name could be anything."""

import re
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from minerd.catalog.projects import main_folder, prefixes_of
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
    """A session's working folder, as the table `folders` holds it."""

    key: int
    project: int
    name: str
    within: list[int]  # The folders that it lies in, for `--project`.


def folder_of(cwd: str) -> Folder:
    """It blocks."""
    main = main_folder(cwd, Path.home())
    within = {stored_key(prefix) for folder in (cwd, main) for prefix in prefixes_of(folder)}
    name = PureWindowsPath(main).name[:255] or NAMELESS  # Splits at either slash.
    return Folder(stored_key(cwd), stored_key(main), name, sorted(within))
