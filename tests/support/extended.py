"""A home whose daemon has the harness and the consumer of `extras` in its tables."""

import json


class LineLogFolder:
    def __init__(self, home):
        self.path = home / "line-log"
        self.path.mkdir()

    def set(self, name, text):
        if text is None:
            (self.path / name).unlink(missing_ok=True)
        else:
            (self.path / name).write_text(text)

    def reads(self):
        file = self.path / "reads.jsonl"
        return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []

    def take(self):
        """The lines of each read since the last call, by the session's name."""
        reads = sorted((read["name"], read["lines"]) for read in self.reads())
        self.set("reads.jsonl", None)
        return reads


def extend(home):
    home.customize("import support.extras.install")
    log = LineLogFolder(home.path)
    log.set("epoch", "first")
    return log
