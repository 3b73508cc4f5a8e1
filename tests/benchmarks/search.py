"""Times `miner search` beside the floor and agentsview: `make bench-search HISTORY=DIR`.

HISTORY is a folder of about 300 MB of Pi sessions. A copy of ten times that is made in the
temporary folder. Each time is of the whole command, against a running daemon, with the files in the
page cache. The queries are taken from the history's own prompts, by how common their words are.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import histories
import orjson
from measure import MINER, daemon, floor, peer

from minerd.harnesses.file import open_session

SEARCH = "search", "--all-projects"
_SESSIONS_SAMPLED = 300


def queries(history):
    words = Counter()
    for path in sorted(history.rglob("*.jsonl"))[:_SESSIONS_SAMPLED]:
        with open_session(str(path), 1 << 28) as session:
            for entry in session.entries():
                if entry.kind == "human":
                    words.update(set(re.findall("[a-z]{4,}", entry.text.lower())))
    common = [word for word, _ in words.most_common()]
    return {
        "a word that is nowhere": "xylophonist",
        "a rare word": common[-1],
        "a very common word": common[0],
        "two common words": f"{common[10]} {common[20]}",
        "five words that never meet": " ".join(common[30:330:60]),
    }


def line(name, figure, note=""):
    print(f"  {name:<34}{figure:>10}  {note}", flush=True)


def first_search(running, history, one_floor):
    size = sum(path.stat().st_size for path in history.rglob("*.jsonl"))
    seconds = running.time(*SEARCH, "xylophonist")
    processor = sum(running.process.cpu_times()[:4])
    note = f"{seconds / one_floor:.1f} floors; {processor / one_floor:.1f} of processor time"
    line("first search, with a cold catalog", f"{seconds:.1f} s", note)
    index = sum(path.stat().st_size for path in (running.home / "cache/search").iterdir())
    line("the index", f"{index / 1e6:.0f} MB", f"{index / size:.1%} of {size / 1e6:,.0f} MB")


def later_searches(running, asked):
    for name, query in asked.items():
        seconds = statistics.median(running.time(*SEARCH, query) for _ in range(5))
        line(name, f"{seconds:.2f} s")


def new_prompt(running, history, word):
    """From the write to the end of the search that finds it."""
    session = histories.Session("/home/dev/new").turn(f"Where is the {word}?")
    started = time.perf_counter()
    session.write(history / f"{word}.jsonl")
    shown = subprocess.check_output([MINER, *SEARCH, word, "--json"], env=running.environment)
    assert len(orjson.loads(shown)["hits"]) == 1
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=lambda path: Path(path).resolve(strict=True))
    parser.add_argument("--times", type=int, default=10, help="The size of the copy. 0 for none.")
    parser.add_argument("--peers", nargs="*", default=["agentsview"])
    arguments = parser.parse_args()
    history, asked = arguments.history, queries(arguments.history)
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}\n\nBase")
    line("the floor", f"{(one_floor := statistics.median(floor(history) for _ in range(3))):.2f} s")
    for name in arguments.peers:
        if seconds := peer(name, history):
            line(f"{name}'s first sync", f"{seconds:.1f} s", f"{seconds / one_floor:.1f} floors")
    with daemon(history) as running:
        first_search(running, history, one_floor)
        later_searches(running, asked)
    if not arguments.times:
        return
    print(f"\n{arguments.times} times as much")
    with tempfile.TemporaryDirectory(prefix="minerd-history-") as folder:
        histories.multiplied(history, larger := Path(folder), arguments.times)
        with daemon(larger) as running:
            first_search(running, larger, one_floor * arguments.times)
            later_searches(running, asked)
            waits = [new_prompt(running, larger, f"quagga{number}") for number in range(3)]
            line("a new prompt is found after", f"{statistics.median(waits):.2f} s")
            running.sample()
            line("the daemon at its largest", f"{running.peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
