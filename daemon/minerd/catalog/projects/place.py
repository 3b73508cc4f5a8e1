"""What a session says of where it ran."""

import re
from functools import lru_cache
from typing import NamedTuple

from minerd.harnesses.entry import Header
from minerd.harnesses.keys import key_of

_REMOTE = re.compile(r"(?:[\w+.-]+://(?:.*@)?([^/:]*)(?::\d*)?/|(?:.*@)?([^/\\:]{2,}):)(.*)", re.S)
_LOCAL = re.compile(r"/|[A-Za-z]:[\\/]")
_NAME = re.compile(r"\.?\w[\w .+-]{0,99}")
# Azure DevOps and Bitbucket Server put these into only one of their ssh and https addresses.
_FILLERS = {"_git", "v3", "scm"}


class Place(NamedTuple):
    folder: str
    address: str = ""  # As `address_of` gives it.
    main: str = ""  # The repository's own folder.

    @classmethod
    def of(cls, header: Header) -> "Place":
        return cls(header.project, address_of(header.repository), header.main_worktree)


@lru_cache(1024)
def address_of(remote: str) -> str:
    """`HOST/OWNER/NAME`, the same for every spelling of a git remote, or empty if it names none.

    Host and owner are hashes, so that no password survives, however oddly it was written.
    """
    remote = remote.strip()[:2000]
    if found := _REMOTE.fullmatch(remote):
        host, path = found[1] or found[2] or "", re.split("[?#]", found[3])[0]
    elif _LOCAL.match(remote):
        host, path = "", remote.replace("\\", "/")
    else:
        return ""
    *owner, name = path.lower().rstrip("/").removesuffix(".git").strip("/").split("/")
    if not _NAME.fullmatch(name):
        return ""
    host = re.sub(r"^(?:www|ssh|altssh)\.", "", host.lower())
    return f"{key_of(host):x}/{key_of(*(each for each in owner if each not in _FILLERS)):x}/{name}"


def name_in(address: str) -> str:
    return address.rpartition("/")[2]


def without_host(address: str) -> str:
    """A mirror, or a host's alias in ssh's configuration, leaves this the same."""
    return address.partition("/")[2]
