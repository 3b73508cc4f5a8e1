"""Times a run of many tasks whose findings hardly merge, with an instant `command` analyst.

    python tests/benchmarks/many_tasks.py [--tasks 500 5000]

The time for each task should be the same at every size.
"""

import argparse
import json
import shlex
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.history import Session
from support.home import Home

# One finding for each prompt of the human. Synthesis merges only one pair in each task.
ANALYST = r"""
/^## \[E[0-9]+\] human/ { label = $2; getline; getline; sub(/^ +/, "")
    printf "## %s\nKind: correction\n- %s \"%s\"\n", $0, label, $0 }
/^## \[.*\/F[0-9]+\]/ { id = substr($2, 2, length($2) - 2)
    printf(++inputs == 2 ? ", %s" : "\n## Finding\nMerges: %s", id) }
"""


def measure(tasks):
    with Home() as home:
        for number in range(tasks):
            home.add(
                Session(f"/work/p{number}").turn(f"you forgot thing {number}", f"Sorry {number}")
            )
        home.daemon()
        started = time.perf_counter()
        folder = home.mine(
            "Goal", "--analyst", "command", "--command", shlex.join(["awk", ANALYST])
        )
        seconds = time.perf_counter() - started
        document = json.loads((folder / "findings.json").read_text())
        assert document["cut"]["tasks"] == tasks
        assert sum(finding["occurrences"] for finding in document["findings"]) == tasks
        print(
            f"{tasks:>6} tasks {seconds:7.1f} s {seconds / tasks * 1000:6.1f} ms each, "
            f"{len(document['findings'])} findings ({len(document['unsynthesised'])} unmerged)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tasks", type=int, nargs="+", default=[500, 5000])
    for size in parser.parse_args().tasks:
        measure(size)
