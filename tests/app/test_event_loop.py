"""The event loop never waits on the disk."""

import pytest

from support.coordinator import do_the_rest, prepared
from support.waiting import wait_for

# Notes each use of the home folder, and each unpickling, that minerd makes on the event loop.
WATCH = """
    import asyncio, logging, os, pickle, sys, traceback

    def watched(function, applies):
        def watcher(first, *more, **named):
            if asyncio._get_running_loop() and applies(first):
                note(function.__name__)
            return function(first, *more, **named)
        return watcher

    def note(what):
        frames = ((frame.f_code, line) for frame, line in traceback.walk_stack(None))
        own = [f"{code.co_name}:{line}" for code, line in frames if "/minerd/" in code.co_filename]
        if "wire" not in " ".join(own):  # No request waits yet while the daemon is put together.
            os.write(NOTES, f"{what} in {own[:3]}\\n".encode())

    def in_home(path):
        return isinstance(path, str | os.PathLike) and str(path).startswith(os.environ["HOME"])

    def audit(event, arguments):
        if event in ("open", "os.listdir", "os.scandir", "os.rename", "os.mkdir", "os.remove"):
            if asyncio._get_running_loop() and in_home(arguments[0]):
                note(event)

    if "--announce" in sys.orig_argv:
        NOTES = os.open(os.path.expanduser("~/on-the-loop"), os.O_WRONLY | os.O_CREAT)
        sys.addaudithook(audit)
        os.stat, os.lstat = watched(os.stat, in_home), watched(os.lstat, in_home)
        pickle.loads = watched(pickle.loads, bool)
        logging.FileHandler.emit = watched(logging.FileHandler.emit, bool)
"""


@pytest.mark.cold
def test_no_step_of_a_runs_life_touches_a_file_on_the_event_loop(home):
    home.add_corrections()
    home.customize(WATCH)
    home.mine()
    for command in ("stats", "runs", "sources", "show last", "verify last", "again last --yes"):
        home.miner(*command.split())
    with home.client("agent") as client:
        run = prepared(client).run_id
        client.run_cancel(run=run)
        client.run_resume(run=run, analyst="coordinator")
        do_the_rest(client, run)
        # A run that has its folder already is confirmed by another path.
        run = client.run_open().run_id
        for _ in range(2):
            selected = client.run_select(run=run, selection={"allProjects": True})
            client.run_confirm(run=run, coverage_id=selected.coverage_id, workdir=str(home.workdir))
    assert sorted(set((home.path / "on-the-loop").read_text().splitlines())) == []


def test_a_log_entry_is_a_named_event_with_its_fields(home):
    with home.client() as client:
        run = client.run_open().run_id
    (entry,) = wait_for(lambda: [each for each in home.log() if each["event"] == "lease.taken"])
    assert entry.pop("time").endswith("Z")
    assert entry == {"event": "lease.taken", "level": "info", "run_id": run, "epoch": 1}
