"""Spells a project's files, and its name, without the folder of any worktree."""

import posixpath
from functools import lru_cache

from minerd.catalog.projects.layouts import Layout, layout_of
from minerd.catalog.projects.paths import (
    below,
    is_absolute,
    is_shelf,
    is_within,
    key_of,
    last_name,
    parent_of,
    upwards,
)


@lru_cache(4096)
def path_in_project(target: str, project: str, folder: str, inside: str) -> str:
    """The session ran in `folder`, which lies at `inside` in its working tree. A file outside the
    project keeps its path."""
    if not target or target.startswith("~"):
        return target
    if not folder and not is_absolute(target):
        return posixpath.normpath(target)
    path = target if is_absolute(target) else f"{folder}/{target}"
    key, above = key_of(path), list(upwards(key_of(folder)))
    tops = [*above[inside.count("/") + 1 if inside else 0 :][:1], key_of(project)]
    # An agent may reach into another worktree than its own.
    layout = _layout(parent_of(key))
    if layout and (layout.main in tops or layout.name.lower() == name_by_path(project).lower()):
        tops.append(layout.top)
    top = max((top for top in tops if top != key and is_within(key, top)), key=len, default="")
    return below(path, top.rstrip("/")) if top else target


@lru_cache(256)
def name_by_path(project: str) -> str:
    """For a cut that recorded only the folder that each session ran in."""
    layout = _layout(key_of(project))
    return (layout and (last_name(layout.main) or layout.name)) or last_name(project)


def _layout(key: str) -> Layout | None:
    return layout_of(key, lambda folder: is_shelf(folder, "/"))
