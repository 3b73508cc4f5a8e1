"""The checked-in recordings, put where their programs keep them."""

import sqlite3
from contextlib import closing
from pathlib import Path

RECORDED = Path(__file__).parents[1] / "recorded"
HARNESS_OF = {
    "opencode-1": "opencode",
    "opencode-2": "opencode",
    "gemini-cli": "gemini-cli",
    "copilot-cli": "copilot-cli",
}
FOLDER = "/tmp/recorded-home/shop"


def restore(name, home, folder=FOLDER):
    """Into the folder `home`, as if it had run in `folder`. Returns a database's path."""
    if HARNESS_OF[name] != "opencode":
        for path in (RECORDED / name).glob(".*/**/*"):
            if path.is_file():
                (copy := home / path.relative_to(RECORDED / name)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                copy.write_text(path.read_text().replace(FOLDER, str(folder)))
        return None
    (path := home / ".local/share/opencode/opencode.db").parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript(
            (RECORDED / name / "opencode.sql").read_text().replace(FOLDER, str(folder))
        )
    return path


def logs_of(name):
    """The largest first."""
    return sorted((RECORDED / name).rglob("*.jsonl"), key=lambda path: -path.stat().st_size)
