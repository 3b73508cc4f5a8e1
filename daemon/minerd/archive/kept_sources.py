"""Which sources the archive keeps current. All of it blocks.

A service has none of the user's variables, so those that move a harness's folders are stored. The
folders are worked out anew for each sync, and so follow new settings and added sources.
"""

import os
from pathlib import Path

from minerd.archive.stored import ArchiveFolder, StoredCaller
from minerd.base.caller import Caller
from minerd.catalog.sources import Sources
from minerd.harnesses.places import folder_settings


class KeptSources:
    def __init__(self, folder: ArchiveFolder, sources: Sources, imports: str) -> None:
        self._folder, self._sources, self._imports = folder, sources, imports

    def add(self, caller: Caller) -> None:
        """Turns the archive on for this caller's sources too."""
        callers = self._folder.callers()
        variables = {"HOME": str(caller.home), **folder_settings(caller.environment)}
        new = StoredCaller(cwd=str(caller.cwd), variables=variables)
        named = {path for each in callers for path in self._named(each)}
        if not named.issuperset(self._named(new)):
            self._folder.turn_on([*callers, new])

    def roots(self) -> list[Path]:
        """There are none while the archive is off."""
        found = (root for each in self._folder.callers() for root in self.of(_caller(each)))
        return list(dict.fromkeys(found))

    def of(self, caller: Caller) -> list[Path]:
        """Imported sessions are minerd's own files, which nothing deletes."""
        imports, sources = os.path.realpath(self._imports), self._sources.of(caller)
        return [Path(each.path) for each in sources if each.exists and each.path != imports]

    def _named(self, stored: StoredCaller) -> list[str]:
        return [source.path for source in self._sources.of(_caller(stored))]


def _caller(stored: StoredCaller) -> Caller:
    return Caller(Path(stored["cwd"]), stored["variables"])
