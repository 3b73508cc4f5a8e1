"""Joins, splits and renames, as the user asks for them."""

import unicodedata
from collections.abc import Callable

from minerd.catalog.projects.atlas import Atlas, Project
from minerd.catalog.projects.memory import Decisions
from minerd.catalog.projects.paths import is_home, is_within
from minerd_protocol._remedies import command, remedy
from minerd_protocol.errors import InvalidParams

# It takes the decisions to change, the atlas as it is, and the folders that it is about.
Change = Callable[..., None]

_NAME_LENGTH = 60
_SEE_THE_LIST = remedy("{} shows their names and folders.", command("projects"))


def join(decisions: Decisions, atlas: Atlas, into: str, *others: str) -> None:
    target = atlas.forest.real(into)
    project = atlas.around(target)
    if project:
        target = target if target in decisions.joined else project.anchor
    elif target not in atlas.forest.present:
        raise InvalidParams(f"{into} is neither a project nor a folder.", _SEE_THE_LIST)
    hint = "Name the project to keep first, then the folders that belong to it."
    keys = [_with_history(atlas, other) for other in others]
    for typed, key in zip([into, *others], [target, *keys], strict=True):
        if is_home(key, atlas.forest.home):
            raise InvalidParams(f"{typed} is too general a folder to join.", hint)
    for typed, key in zip(others, keys, strict=True):
        if is_within(target, key):
            raise InvalidParams(f"{typed} is, or holds, the project to keep.", hint)
        decisions.apart = [each for each in decisions.apart if each != key]
        decisions.joined[key] = target
    if decisions.joined.get(target) in keys:
        del decisions.joined[target]  # The join was turned round.


def split(decisions: Decisions, atlas: Atlas, folder: str) -> None:
    key = _with_history(atlas, folder)
    decisions.joined.pop(key, None)
    decisions.apart = sorted({*decisions.apart, key})


def rename(decisions: Decisions, atlas: Atlas, folder: str, name: str) -> None:
    project, name = _project(atlas, folder), unicodedata.normalize("NFC", name.strip())
    is_fit = name.isprintable() and not set(name) & set("`\\:") and name[:1] not in "./~-"
    if not is_fit or len(name) > _NAME_LENGTH:
        raise InvalidParams(
            f"{name!r} cannot be a project's name.",
            f"Use up to {_NAME_LENGTH} characters, with no backtick, backslash or colon, and do "
            "not begin as a path or a flag does.",
        )
    if (owner := atlas.by_name.get(name, project)) is not project:
        raise InvalidParams(
            f"{owner.path} has the name {name} already.",
            remedy("Choose another, or make the two one with {}.", command("projects join")),
        )
    decisions.names = {k: n for k, n in decisions.names.items() if atlas.around(k) is not project}
    decisions.names[project.anchor] = name


def reset(decisions: Decisions, atlas: Atlas, folder: str) -> None:
    """Of a folder that was joined or split off, only that is undone."""
    key = atlas.forest.real(folder)
    if key in decisions.joined or key in decisions.apart:
        keys = {key}
    else:
        project = atlas.around(key)
        said = {*decisions.joined, *decisions.apart, *decisions.names}
        keys = {each for each in said if each == key or (project and atlas.around(each) is project)}
    if not keys:
        raise InvalidParams(f"{folder} was never joined, split or renamed.", _SEE_THE_LIST)
    decisions.joined = {k: into for k, into in decisions.joined.items() if k not in keys}
    decisions.apart = [each for each in decisions.apart if each not in keys]
    decisions.names = {k: name for k, name in decisions.names.items() if k not in keys}


def _project(atlas: Atlas, folder: str) -> Project:
    if project := atlas.around(atlas.forest.real(folder)):
        return project
    raise InvalidParams(f"{folder} is no known project.", _SEE_THE_LIST)


def _with_history(atlas: Atlas, folder: str) -> str:
    key = atlas.forest.real(folder)
    if key in atlas.by_key:
        return atlas.by_key[key].anchor
    if not any(is_within(each.folders[-1], key) for each in atlas.locations.values()):
        raise InvalidParams(f"No session ran in {folder}.", _SEE_THE_LIST)
    return key
