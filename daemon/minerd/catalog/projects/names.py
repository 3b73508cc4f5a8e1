"""Gives projects names that differ."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import count
from typing import TypeVar

K = TypeVar("K")
NAMELESS = "(unknown)"


def unique_names(
    projects: Mapping[K, tuple[str, str]], taken: Collection[str] = ()
) -> dict[K, str]:
    """Each has a name and a path. Those that share a name get folders of their paths before it."""
    sharing = defaultdict(list)
    for project, (name, _) in projects.items():
        sharing[name or NAMELESS].append(project)
    names = {
        same[0]: name for name, same in sharing.items() if len(same) == 1 and name not in taken
    }
    used = {*taken, *names.values()}
    for name, same in sharing.items():
        options = {p: _options(name, projects[p][1]) for p in same if p not in names}
        while options:
            wanted = defaultdict(list)
            for project, each in options.items():
                wanted[next(each)].append(project)
            for option, (project, *others) in wanted.items():
                if option not in used and (not others or not option.endswith(f"/{name}")):
                    names[project] = option
                    used.add(option)
                    del options[project]
    return names


def _options(name: str, path: str) -> Iterator[str]:
    folders = [each for each in re.split(r"[/\\#]", path) if each]
    if folders and folders[-1].removesuffix(".git") == name:
        folders.pop()
    for depth in range(1, len(folders) + 1):
        yield "/".join([*folders[-depth:], name])
    yield name
    yield from (f"{name} [{number}]" for number in count(2))
