"""Reads and writes the snapshot. `make surface` runs this module."""

import json
import sys
from pathlib import Path

from surface.collect import surface
from surface.compare import losses

SNAPSHOT = Path(__file__).with_name("snapshot")


def read(folder=SNAPSHOT):
    return {path.stem: json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))}


def freeze(current, folder=SNAPSHOT):
    """Writes nothing if something was lost."""
    if lost := losses(read(folder), current):
        sys.exit("\n".join(["The snapshot stays as it is, since this was released:", *lost]))
    for part, facts in current.items():
        (folder / f"{part}.json").write_text(laid_out(facts) + "\n")


def laid_out(value, indent=""):
    """What is short stands on one line, which keeps the files and their diffs readable."""
    line, inner = json.dumps(value, sort_keys=True), indent + " "
    if len(line) <= 160 or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        items, ends = [laid_out(item, inner) for item in value], "[]"
    else:
        items, ends = [f"{json.dumps(k)}: {laid_out(value[k], inner)}" for k in sorted(value)], "{}"
    return f"{ends[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{ends[1]}"


if __name__ == "__main__":
    freeze(surface())
