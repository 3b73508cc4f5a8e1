"""Has the product write one folder of fixtures, which every later version must open.

    unshare --map-root-user --mount --uts .venv/bin/python tests/released/make.py NAME

In those namespaces it takes a neutral host name and home. Never make a folder again: when a format
changes, add one beside it.
"""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from minerd_client.demo import write_history
from support.coordinator import do_task, prepared
from support.home import Home, findings, idle_process, record
from support.waiting import wait_for

VIEWS = ("skills", "tools", "providers", "cycles", "models", "projects", "daily")
NEUTRAL = Path("/srv/dev")
SESSIONS = 8


def neutral_home():
    if Path("/proc/self/uid_map").read_text().split()[2] != "1":
        sys.exit(__doc__)
    socket.sethostname("sample-host")
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", NEUTRAL.parent], check=True)
    NEUTRAL.mkdir(0o700)
    return Home(NEUTRAL)


def main(out):
    with neutral_home() as home, tempfile.TemporaryDirectory() as everything:
        write_history(Path(everything))
        home.source.mkdir(parents=True)
        for path in sorted(Path(everything).rglob("*.jsonl"), key=lambda p: p.name)[:SESSIONS]:
            shutil.copy(path, home.source)
        completed = home.mine("--name", "completed")
        home.miner("mark", completed, findings(completed)[0]["id"], "applied", "--at", "2026-10-12")
        agent = idle_process(home)
        with home.client("sample-agent", agent.pid) as client:
            run = prepared(client, name="interrupted")
            do_task(client, run.run_id)
        agent.kill()
        wait_for(lambda: record(run.path)["state"] == "interrupted")
        figures = {view: home.json("stats", view, "--range", "all") for view in VIEWS}
        home.miner("daemon", "stop")
        for name, folder in {"history": home.source, "runs": home.workdir}.items():
            shutil.copytree(folder, out / name)
        shutil.copy(home.minerd / "state/stats.sqlite", out)
    for shown in figures.values():
        del shown["sources"]
    (out / "stats.json").write_text(json.dumps(figures, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(__file__).with_name(sys.argv[1]))
