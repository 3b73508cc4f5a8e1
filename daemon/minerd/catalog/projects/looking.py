"""Reads what the disk says of folders. Git's files are read directly, so no repository's
configuration gets to run anything. All of it blocks."""

import configparser
import os
import re
import stat
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from minerd.catalog.projects.paths import last_name, parent_of
from minerd.catalog.projects.place import address_of, name_in

_FILE_BYTES = 1 << 20
_REMOTE = re.compile(r'remote\s+"(.*)"', re.IGNORECASE)


class Checkout(NamedTuple):
    """A working tree as it was seen."""

    main: str  # The repository's own folder. It is empty if that cannot be told.
    clone: str = ""  # All worktrees of one clone have the same, even after a move.
    address: str = ""
    forks: tuple[str, ...] = ()  # Other remotes of the same name.


class Look:
    """One look at the disk, which touches each folder once."""

    def __init__(self) -> None:
        self.checkouts: dict[str, Checkout] = {}  # By their tops.
        self.links: dict[str, str] = {}  # Where a folder that was asked about really is.
        self.present: set[str] = set()
        self._real = {"": ""}
        self._repositories: dict[str, Checkout] = {}

    def at(self, key: str) -> None:
        if key.startswith("/") and not key.startswith("//") and key != "/":
            real = self._follow(key)
            if real != key and _is_text(real):
                self.links[key] = real or "/"

    def _follow(self, key: str) -> str:
        unseen = []
        while key not in self._real:
            unseen.append(key)
            key = parent_of(key)
        real = self._real[key]
        for folder in reversed(unseen):
            exists = not real or real in self.present
            real = f"{real}/{os.path.basename(folder)}"
            if exists and real not in self.present:
                real = self._enter(real)
            self._real[folder] = real
        return real

    def _enter(self, folder: str) -> str:
        with suppress(OSError, ValueError):
            mode = os.lstat(folder).st_mode
            if stat.S_ISLNK(mode):
                target = os.path.realpath(folder)
                return folder if os.path.islink(target) else self._follow_target(target)
            if stat.S_ISDIR(mode):
                self.present.add(folder)
                self._note_checkout(folder)
        return folder

    def _follow_target(self, target: str) -> str:
        # Where links form a loop, `realpath` leaves one in the path.
        return self._follow(target.rstrip("/")) if os.path.isdir(target) else target

    def _note_checkout(self, top: str) -> None:
        own = f"{top}/.git"
        if not os.access(own, os.F_OK) or not _is_text(top):
            return
        if not os.path.isdir(own):
            own = _pointer(own)
        elif not os.access(f"{own}/HEAD", os.F_OK):
            return  # Sandboxes leave an empty `.git` where there is no repository.
        if last_name(parent_of(own)) == "worktrees":
            self.checkouts[top] = self._repository(parent_of(parent_of(own)))
        else:
            self.checkouts[top] = self._repository(own)._replace(main=top)

    def _repository(self, common: str) -> Checkout:
        """`common` is the git folder that all worktrees share."""
        if common in self._repositories:
            return self._repositories[common]
        remotes: tuple[str, tuple[str, ...]] = "", ()
        clone = main = ""
        if last_name(common).startswith("."):
            main = parent_of(common)
        elif "/.git/" not in common:  # It is bare, unless it is a submodule's.
            main = common
        with suppress(OSError, ValueError):
            remotes = _remotes(_text(f"{common}/config"))
        with suppress(OSError, ValueError):
            # Git writes this file once. An inode alone would pass to the next clone.
            clone = f"{os.stat(common).st_ino}:{os.stat(f'{common}/description').st_mtime_ns}"
        found = self._repositories[common] = Checkout(main, clone, *remotes)
        with suppress(OSError, ValueError):
            for name in os.listdir(f"{common}/worktrees"):
                with suppress(OSError, ValueError):
                    top = parent_of(_pointer(f"{common}/worktrees/{name}/gitdir"))
                    self.checkouts.setdefault(top, found)
        if main:
            self.checkouts.setdefault(main, found)
            self.at(main)
        return found


def branches_of(top: str) -> set[str]:
    """The local branches of the repository that has its own git folder there."""
    heads = f"{top}/.git/refs/heads"
    found: set[str] = set()
    for folder, _, names in os.walk(heads):
        found.update(f"{folder}/{name}"[len(heads) + 1 :] for name in names)
    with suppress(OSError, ValueError):
        found.update(re.findall(r" refs/heads/(\S+)", _text(f"{top}/.git/packed-refs")))
    return found


def _text(path: str) -> str:
    """A pipe in the file's place must not hold the daemon up."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        return os.read(descriptor, min(os.fstat(descriptor).st_size, _FILE_BYTES)).decode(
            errors="replace"
        )
    finally:
        os.close(descriptor)


def _pointer(file: str) -> str:
    if not (target := _text(file).removeprefix("gitdir:").strip()):
        raise ValueError("no pointer")
    return os.path.normpath(os.path.join(parent_of(file), target))


@lru_cache(4096)
def _remotes(config: str) -> tuple[str, tuple[str, ...]]:
    parser = configparser.RawConfigParser(
        strict=False, allow_no_value=True, delimiters="=", inline_comment_prefixes="#;"
    )
    with suppress(configparser.Error):  # What stands before the fault still counts.
        parser.read_file(line.strip() for line in config.splitlines())
    urls = {
        found[1]: url
        for section in parser.sections()
        if (found := _REMOTE.fullmatch(section))
        and isinstance(url := parser.get(section, "url", fallback=None), str)
    }
    addresses = {name: address_of(url.strip('"')) for name, url in urls.items()}
    own = addresses.get("origin", next(iter(addresses.values()), ""))
    forks = {each for each in addresses.values() if each != own and name_in(each) == name_in(own)}
    return own, tuple(sorted(forks))


def _is_text(path: str) -> bool:
    return path.isascii() or not any("\ud800" <= character <= "\udfff" for character in path)
