"""A consumer that writes from the worker, to ~/line-log: which lines of each session it was shown.

It is on while that folder has a file `epoch`. A file `fail` names the step at which it raises.
"""

import errno
import json
import os
from dataclasses import dataclass, field
from pathlib import Path


class LineLog:
    name = "line-log"

    def __init__(self, places, settings):
        self._folder = Path.home() / "line-log"

    async def sink(self):
        epoch = self._folder / "epoch"
        return LineSink(epoch.read_text(), self._folder) if epoch.exists() else None

    async def receive(self, result):
        return result is None

    def failed(self, error):
        (self._folder / "failure").write_text(error.message)


@dataclass
class LineSink:
    epoch: str
    folder: Path
    reads: list = field(default_factory=list)

    def step(self, name):
        if (self.folder / "fail").exists() and (self.folder / "fail").read_text() == name:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def follow(self, source, header, resume_state):
        self.step("follow")
        return LineFollower(self, resume_state or 0)

    def commit(self):
        self.step("commit")
        with (self.folder / "reads.jsonl").open("a") as file:
            file.write("".join(f"{json.dumps(read)}\n" for read in self.reads))


@dataclass
class LineFollower:
    sink: LineSink
    total: int
    lines: list = field(default_factory=list)

    def add(self, entry):
        self.sink.step("add")
        self.total += 1
        self.lines.append(entry.line)

    def finish(self, listing, *, resumable):
        self.sink.step("finish")
        read = {"name": listing.name, "lines": self.lines, "total": self.total, "pid": os.getpid()}
        self.sink.reads.append(read)
        return self.total
