"""Tells which skill a `read` loads."""

import html
import posixpath
import re
from collections.abc import Mapping

_LISTED = re.compile(
    r"<skill>\s*<name>([^<]*)</name>\s*(?:<description>[^<]*</description>\s*)?"
    r"<location>([^<]*)</location>"
)
# oh-my-pi's address of a skill's instructions, perhaps with a range of lines. A further path leads
# to another of its files.
_ADDRESS = re.compile(r"skill://([^/]+?)(?:/|/SKILL\.md)?(?::(?:raw|[\d,+-]+)){,2}")


def listed_skills(system_prompt: str) -> dict[str, str]:
    """Each skill's name, by its location."""
    return {
        _plain(html.unescape(location)): html.unescape(name)
        for name, location in _LISTED.findall(system_prompt)
    }


def skill_at(typed: str, cwd: str, listed: Mapping[str, str]) -> str:
    """With no list, any SKILL.md is a skill, named after its folder."""
    if typed.startswith("skill://"):
        return address[1] if (address := _ADDRESS.fullmatch(typed)) else ""
    if not typed.endswith(".md"):
        return ""
    path = _plain(typed.removeprefix("@"))
    if not path.startswith(("~/", "/")) and path[1:3] != ":/":
        path = _plain(f"{cwd}/{path}")
    if not listed:
        folder, name = posixpath.split(path)
        return posixpath.basename(folder) if name == "SKILL.md" else ""
    if path.startswith("~/"):  # The file does not say where home is.
        return next((name for place, name in listed.items() if place.endswith(path[1:])), "")
    return listed.get(path, "")


def _plain(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))
