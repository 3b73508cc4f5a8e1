"""Lay the stories out as a Pi sessions folder."""

import json
import tomllib
from importlib.resources import files
from pathlib import Path

from minerd_client.demo.recording import Recording

_README = """\
This history is synthetic. It ships with minerd as the sample for `miner demo`.

A language model wrote every prompt, answer, command and result in it. The projects do not exist,
the token counts and costs are made up, and the one access token in it is fake.
"""
# The token is joined here, so that no file of the package holds anything that looks like one.
_FAKE_TOKEN = "ghp" + "_" + "FAKE0demo0" * 3 + "000000"


def write_history(folder: Path) -> None:
    """Write the sample sessions under `folder`: the same bytes every time."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "README.txt").write_text(_README, encoding="utf-8")
    for recording in _recordings():
        path = folder / recording.path
        path.parent.mkdir(exist_ok=True)
        lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in recording.records)
        path.write_text("".join(lines), encoding="utf-8")


def _recordings() -> list[Recording]:
    by_name: dict[str, Recording] = {}
    for week in sorted(files(__package__).joinpath("stories").iterdir(), key=str):
        if not week.name.endswith(".toml"):
            continue
        script = week.read_text(encoding="utf-8").replace("<FAKE_TOKEN>", _FAKE_TOKEN)
        for story in tomllib.loads(script)["session"]:
            parent = by_name[story["fork_of"]] if "fork_of" in story else None
            by_name[story["name"]] = Recording(story, parent)
    return list(by_name.values())
