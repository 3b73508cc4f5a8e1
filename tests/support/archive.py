"""Looks into a scratch user's archive as a person would, without minerd's own reader."""

import json
import os
import time

from minerd.harnesses.compressed import zstd
from support.harnesses import ClaudeCode


def folder_of(home):
    return home.minerd / "state/archive"


def copy_of(home, original):
    return folder_of(home) / f"sessions{original}.zst"


def unpacked(copy):
    return zstd().decompress(copy.read_bytes())


def held(home, original):
    """The bytes that the archive has of that file, or None."""
    copy = copy_of(home, original)
    return unpacked(copy) if copy.exists() else None


def earlier_versions(home):
    return sorted(map(unpacked, (folder_of(home) / "earlier").rglob("*.zst")))


def age(path, days):
    then = time.time() - days * 86_400
    os.utime(path, (then, then))
    return path


def add_claude(home, prompt="a private matter", config=".claude", **how):
    session = ClaudeCode(**how).turn(prompt)
    name = f"{config}/projects/-home-dev-shop/{session.envelope['sessionId']}.jsonl"
    return session.write(home.path / name)


def set_cleanup(folder, days, name="settings.json"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(json.dumps({"cleanupPeriodDays": days}))


def sessions(client):
    return client.run_preview(selection={"allProjects": True}).sessions
