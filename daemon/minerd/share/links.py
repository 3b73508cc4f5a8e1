"""Finds the gist's id in what a user pasted. Nothing else of a link is ever used."""

import re
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from minerd.base.caller import Caller
from minerd_protocol.errors import BadShareLink, ShareNotFound

_VIEWERS = ("pi.dev", "buildwithpi.ai", "buildwithpi.com", "shittycodingagent.ai")
_GIST_HOSTS = ("gist.github.com", "gist.githubusercontent.com")
_RADIUS = "radius.pi.dev"
# Today's ids have 32 digits, and older ones fewer. A revision has 40.
_ID = re.compile(r"[0-9a-f]{4,32}")
_FULL_ID = re.compile(r"[0-9a-f]{32}")
# What a chat message or a sentence puts around a link.
_WRAPPING = " \t\r\n<>()[]\"'`“”‘’.,;!"
_FORMS = "Pass a link like https://pi.dev/session/#ID, a gist's URL, or its id."
_EXPORT = "for a file made with /export in Pi, or to set Pi's sessionShareDestination to gist"


def resolve(source: str, caller: Caller, *, allow_file: bool) -> str | Path:
    """A gist's id, or a file. Blocks."""
    typed = source.strip(_WRAPPING).lower().replace("\\", "")  # zsh escapes a pasted link.
    # After `miner share ID > ID`, a file has the name of the gist.
    may_be_file = allow_file and bool(typed) and not _FULL_ID.fullmatch(typed)
    if may_be_file and _exists(caller.path(source)):
        return caller.path(source)
    if _ID.fullmatch(bare := typed.lstrip("#?").partition("&")[0]):
        return bare
    link = _split(typed)
    host = (link.hostname or "").removeprefix("www.")
    if gist_id := _id_in(link, host):
        return gist_id
    if host == _RADIUS or host.endswith(f".{_RADIUS}"):
        message = "This session was shared through Radius, and minerd loads only gists."
        raise BadShareLink(message, f"Ask its owner {_EXPORT}.")
    if host in (*_VIEWERS, *_GIST_HOSTS):
        raise BadShareLink(f"This link to {host} holds no gist id.", f"{_FORMS} Was it cut short?")
    if "://" in typed:
        hint = f"{_FORMS} If Pi shared the session through Radius, ask {_EXPORT}."
        raise BadShareLink("This link is not to a gist or to Pi's session viewer.", hint)
    if may_be_file and not typed.startswith("#"):
        raise ShareNotFound(f"There is no file {caller.path(source)}, and it is no link.", _FORMS)
    raise BadShareLink("This is no link to a shared session, and no gist id.", _FORMS)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except PermissionError:
        return True  # Opening it will name the cause.
    except OSError:
        return False


def _split(typed: str) -> SplitResult:
    try:
        return urlsplit(typed if "://" in typed else f"//{typed}")
    except ValueError:
        return urlsplit("")


def _id_in(link: SplitResult, host: str) -> str | None:
    path = unquote(link.path).strip("/")
    if host in _VIEWERS and path in ("session", "session/index.html"):
        # The viewer's links to one entry add `&leafId=…`, and a file's name may follow a slash.
        words = [re.split(r"[/?]", word)[0] for word in f"{link.fragment}&{link.query}".split("&")]
        words = [word.removesuffix("=") for word in words]
    elif host in _GIST_HOSTS:
        words = path.removesuffix(".git").split("/")[1::-1]  # An owner's name may look like an id.
    elif host == "api.github.com" and path.startswith("gists/"):
        words = path.split("/")[1:2]
    else:
        words = []
    return next(filter(_ID.fullmatch, words), None)
