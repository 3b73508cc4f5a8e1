"""Measures the report of a run over a history: its size, and how long it takes to open and rewrite.

python tests/benchmarks/report.py HISTORY_FOLDER
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.browser import launched
from support.home import Home, findings, record

REPEATS = 5
_PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def timed(action, *arguments):
    started = time.perf_counter()
    result = action(*arguments)
    return result, time.perf_counter() - started


def opening_seconds(browser, path):
    """From the navigation to the first frame after the whole page has loaded."""
    with browser.new_context() as context:
        page = context.new_page()
        return timed(lambda: (page.goto(path.as_uri()), page.evaluate(_PAINTED)))[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path)
    with Home() as home:
        home.env["PI_CODING_AGENT_SESSION_DIR"] = str(parser.parse_args().history.resolve())
        folder, seconds = timed(home.mine)
        coverage, found = record(folder)["coverage"], findings(folder)
        quotes = sum(len(finding["evidence"]) for finding in found)
        print(f"{coverage['bytes'] / 1e6:.0f} MB, {coverage['sessions']} sessions: {seconds:.1f} s")
        print(f"{len(found)} findings, {quotes} quotes")
        middle = sorted(item["timestamp"] for f in found for item in f["evidence"])[quotes // 2]
        for command in (
            ("show", folder, found[0]["id"]),
            ("mark", folder, found[0]["id"], "applied"),
            ("compare", folder, "--at", middle),
        ):
            print(f"miner {command[0]}: {timed(home.miner, *command)[1]:.1f} s")
        page = folder / "report.html"
        with launched() as browser:
            times = [opening_seconds(browser, page) for _ in range(REPEATS)]
        print(f"report.html: {page.stat().st_size / 1e6:.1f} MB")
        print(f"opens in {statistics.median(times):.2f} s; at worst {max(times):.2f} s")


if __name__ == "__main__":
    main()
