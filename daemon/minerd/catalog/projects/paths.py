"""Paths as any machine wrote them. A path's key is the spelling in which paths are compared."""

import posixpath
import re
from collections.abc import Container, Iterable, Iterator

_WINDOWS = re.compile(r"[A-Za-z]:(?:[\\/]|$)|\\\\")
_LONG_FORM = re.compile(r"^//\?/(UNC/)?", re.IGNORECASE)
_HOME = re.compile(r"(?:[a-z]:|/mnt/[a-z]|/var)?/(?:home|[Uu]sers)(?:/[^/]+)?|/root")
_SYSTEM = re.compile(r"/?|[a-z]:|/mnt(?:/[a-z])?|(?:/private)?(?:/var)?/tmp|/opt|/srv|/var")
# People give these names to folders that hold their projects.
SHELF_NAMES = frozenset(
    str.split(
        "code codes coding desktop dev developer development documents downloads git github "
        "github.com gitlab personal projects repos repositories sandbox scratch source sources "
        "src temp tmp work workspace workspaces"
    )
)
# Subfolders of these names are parts of a repository, and not repositories side by side.
PART_NAMES = frozenset(
    str.split(
        "android api app apps backend bin build cli client cmd components config core crates "
        "deploy doc docs e2e examples frontend infra internal ios lib libs mobile modules "
        "packages pkg plugins scripts server services src test tests tools ui web website"
    )
)


def key_of(path: str) -> str:
    """Windows ignores case, and takes either slash."""
    if _WINDOWS.match(path):
        path = _slashed(path).lower()
    return posixpath.normpath(path) if path else ""


def _slashed(path: str) -> str:
    return _LONG_FORM.sub(lambda found: "//" if found[1] else "", path.replace("\\", "/"))


def is_absolute(path: str) -> bool:
    return path.startswith("/") or bool(_WINDOWS.match(path))


def parent_of(key: str) -> str:
    return key.rpartition("/")[0]


def last_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


def upwards(key: str) -> Iterator[str]:
    """The folder, and each one above it short of the root."""
    while key:
        yield key
        key = key.rpartition("/")[0]


def innermost(key: str, among: Container[str]) -> str | None:
    return next((folder for folder in upwards(key) if folder in among), None)


def is_within(key: str, top: str) -> bool:
    return key == top or (key.startswith(top.rstrip("/") + "/") and top != "")


def below(path: str, top: str) -> str:
    """The part of `path` below the key `top`, in the case that `path` has."""
    slashed = _slashed(path) if _WINDOWS.match(path) else path
    return "/".join(posixpath.normpath(slashed).split("/")[top.count("/") + 1 :]) if path else ""


def joined(path: str, inside: str) -> str:
    if "\\" in path and _WINDOWS.match(path):
        return "\\".join([path, *filter(None, inside.split("/"))])
    return f"{path.rstrip('/')}/{inside}" if inside else path


def is_home(key: str, own_home: str) -> bool:
    """Anyone's home folder, or one above it. Under version control it is still no project of all
    that lies in it."""
    return is_within(own_home, key) or bool(_HOME.fullmatch(key) or _SYSTEM.fullmatch(key))


def is_shelf(key: str, own_home: str) -> bool:
    return is_home(key, own_home) or last_name(key).lower() in SHELF_NAMES


class Spellings:
    """Gives a Windows path's key the case and the slashes that were recorded."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._names: dict[str, str] = {}
        for path in filter(_WINDOWS.match, paths):
            for folder in upwards(posixpath.normpath(_slashed(path))):
                self._names.setdefault(folder.lower(), last_name(folder))

    def of(self, key: str) -> str:
        if not (_WINDOWS.match(key) or (key.startswith("//") and self._names)):
            return key
        names = [self._names.get(folder) or last_name(folder) for folder in upwards(key)]
        path = "\\".join(reversed(names))
        return f"\\\\{path.lstrip(chr(92))}" if key[0] == "/" else path[0].upper() + path[1:]
