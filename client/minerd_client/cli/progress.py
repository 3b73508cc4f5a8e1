"""Shows the daemon's progress on stderr: bars on a terminal, a line for each phase elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from minerd_client._connection import Connection
from minerd_client.cli.output import tell
from minerd_protocol import _dicts as dicts
from minerd_protocol._wording.formats import format_size, printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PHASES = {
    "catalog": "Cataloguing",
    "index": "Indexing",
    "archive": "Archiving",
    "cut": "Reading",
    "rules": "Searching",
    "analysis": "Analysing",
    "synthesis": "Synthesising",
    "research": "Researching",
}
_IN_BYTES = ("catalog", "index", "archive", "cut", "rules")


@contextmanager
def showing_progress(connection: Connection) -> Iterator[None]:
    display = _ProgressDisplay()
    connection.on_progress = display.update
    try:
        yield
    finally:
        connection.on_progress = None
        if display.bars:
            display.bars.stop()


class _ProgressDisplay:
    def __init__(self) -> None:
        self.bars: Progress | None = None
        self._phases: dict[str, TaskID | None] = {}

    def update(self, progress: dicts.Progress) -> None:
        phase, done, total = progress["phase"], progress["done"], progress["total"]
        title = _PHASES.get(phase, phase)
        activity = cast(dicts.Activity, progress)["activity"] if "activity" in progress else None
        amount = format_size if phase in _IN_BYTES else "{:,}".format
        if phase not in self._phases:
            if sys.stderr.isatty():
                self.bars = self.bars or _start_bars(in_words=activity is not None)
                for finished in self.bars.tasks:
                    self.bars.update(finished.id, visible=False)
                self._phases[phase] = self.bars.add_task(title, amount="")
            else:
                self._phases[phase] = None
                tell([f"{title}..."])
        if self.bars and (bar := self._phases[phase]) is not None:
            shown = printable(activity or f"{amount(done)} of {amount(total)}")
            self.bars.update(bar, completed=done, total=total, amount=shown)


def _start_bars(*, in_words: bool) -> "Progress":
    # rich takes longer to load than a quick command takes to run.
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
    from rich.table import Column

    title, elapsed = "{task.description:<12}", TimeElapsedColumn()
    fitted = Column(no_wrap=True, ratio=1 if in_words else None)
    amount = TextColumn("{task.fields[amount]}", markup=False, table_column=fitted)
    columns = (title, elapsed, amount) if in_words else (title, BarColumn(), amount, elapsed)
    bars = Progress(*columns, console=Console(stderr=True), transient=True, expand=in_words)
    bars.start()
    return bars
