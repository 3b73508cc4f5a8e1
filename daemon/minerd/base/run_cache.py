"""A run's `cache/` folder: notes that spare a later run the same work. All of it blocks.

There is no other store, so deleting a run deletes its notes. No run needs them. A note's key covers
all that the work depended on, minerd's own code too, so nobody has to remember to raise a revision.

A file has its keys on the first line, and then a line for each: a checksum, a space and JSON.
"""

import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import orjson
from xxhash import xxh3_128, xxh3_128_hexdigest

import minerd
import minerd_protocol
from minerd.base import disk

CACHE = "cache"
_NEWEST_RUNS = 50


class Note(NamedTuple):
    run: Path
    json: bytes


def code_digest() -> str:
    """It changes with any of the daemon's files, with Python, and with any library's version.

    It is not remembered, since workers load what is on the disk now, even under an older daemon.
    """
    digest = xxh3_128(sys.version.encode())
    for folder in (*minerd.__path__, *minerd_protocol.__path__):
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            for name in sorted(names):
                with suppress(OSError), open(f"{parent}/{name}", "rb", 0) as file:
                    digest.update(os.fsencode(name) + file.read())
    libraries = os.listdir(Path(orjson.__file__).parents[1])
    digest.update(repr(sorted(name for name in libraries if name.endswith(".dist-info"))).encode())
    return digest.hexdigest()


def key_of(*parts: object) -> str:
    return xxh3_128_hexdigest(orjson.dumps(parts))


def runs_with_notes(workdirs: Iterable[Path], besides: Path | None = None) -> list[Path]:
    """The newest come first."""
    dated = []
    for workdir in workdirs:
        with suppress(OSError):
            for run in workdir.iterdir():
                with suppress(OSError):
                    if run != besides and not run.name.startswith("."):
                        dated.append(((run / CACHE).stat().st_mtime_ns, run))
    return [run for _, run in sorted(dated, reverse=True)[:_NEWEST_RUNS]]


def write_notes(run: Path, name: str, notes: Mapping[str, bytes]) -> None:
    """Nothing is flushed, since a note that is torn only fails its checksum."""
    (run / CACHE).mkdir(0o700, exist_ok=True)
    lines = (b"%s %s\n" % (_checksum(key, note), note) for key, note in notes.items())
    disk.write_staged(run / CACHE / name, chain([" ".join(notes).encode() + b"\n"], lines))


def find_notes(runs: Iterable[Path], name: str, keys: Collection[str]) -> dict[str, Note]:
    """By key, the first whole note that one of the runs has."""
    wanted, found = set(keys), {}
    for run in runs:
        with suppress(OSError):
            for key, json in _read(run / CACHE / name, wanted):
                found[key] = Note(run, json)
                wanted.remove(key)
    return found


def _read(path: Path, wanted: set[str]) -> Iterator[tuple[str, bytes]]:
    if not path.is_file():
        return
    with path.open("rb") as file:
        keys = file.readline().decode(errors="replace").split()
        for key, line in zip(keys, () if wanted.isdisjoint(keys) else file, strict=False):
            if key in wanted:
                checksum, _, json = line[:-1].partition(b" ")
                if checksum == _checksum(key, json):
                    yield key, json


def _checksum(key: str, json: bytes) -> bytes:
    return xxh3_128_hexdigest(key.encode() + json).encode()
