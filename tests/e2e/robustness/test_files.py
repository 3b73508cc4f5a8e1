"""Odd files and paths, from the command line. tests/catalog has each of a source's on its own."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.history import Session
from support.home import findings
from support.waiting import wait_for


def test_a_source_that_is_deleted_and_made_again_with_oddities_is_read_and_watched(shared_home):
    home = shared_home
    home.add_corrections()
    assert home.json("preview", "--all-projects")["sessions"] == 3
    shutil.rmtree(home.source)
    assert home.json("preview", "--all-projects")["sessions"] == 0
    home.add_corrections(2)
    os.mkfifo(home.source / "fifo.jsonl")
    (home.source / "loop").symlink_to("loop")
    (home.source / "here").symlink_to(".")
    (catalog,) = (home.minerd / "cache").rglob("*.sqlite")
    catalog.write_bytes(catalog.read_bytes()[:4096].ljust(catalog.stat().st_size, b"\0"))
    assert home.json("preview", "--all-projects")["sessions"] == 2
    new = Session("/home/dev/watched")
    wait_for(lambda: home.add(new, "new.jsonl") and b"watched" in catalog.read_bytes())


def test_spaces_and_accents_may_stand_in_every_path(home):
    user = home.path / "Zoë's home"
    project = user / "café menu"
    project.mkdir(parents=True)
    home.env |= {"HOME": str(user), "MINERD_HOME": str(user / "mine ré")}
    home.source = user / ".pi/agent/sessions"
    home.add_corrections(cwd=str(project))
    run = home.json("mine", "--yes", "--workdir", "~/mes résultats", "--name", "été 1", cwd=project)
    assert Path(run["path"]) == user / f"mes résultats/été 1_{run['runId']}"
    sources = {quote["source"] for quote in findings(run["path"])[0]["evidence"]}
    assert sources == set(map(str, home.source.glob("café menu/*")))


def test_a_daemon_whose_home_is_not_utf8_answers_and_can_be_stopped(home):
    home.env["MINERD_HOME"] = str(home.path / os.fsdecode(b"caf\xe9"))
    home.add_corrections()
    assert home.json("preview", "--all-projects")["sessions"] == 3
    assert (
        "current folder" in home.refusal("runs", cwd=home.env["MINERD_HOME"], status=2)["message"]
    )
    home.miner("daemon", "stop")


@pytest.mark.parametrize("workdir", ["loop", "file"])
def test_a_workdir_that_cannot_be_one_is_refused_with_the_cause(shared_home, workdir):
    shared_home.add_corrections(1)
    path = shared_home.path / workdir
    path.symlink_to(path) if workdir == "loop" else path.touch()
    refusal = shared_home.refusal("mine", "--all-projects", "--yes", "--workdir", path / "runs")
    assert refusal["kind"] == "system-failure"
    assert str(path) in refusal["message"]
    assert re.search("symbolic links|Not a directory", refusal["message"])


@pytest.mark.parametrize(
    "arguments",
    [
        ["sources"],
        ["stats", "--json"],
        ["stats", "daily", "--csv"],
        ["--help"],
        ["--version"],
        ["task", "next", "--help"],
        ["show", "--json"],
    ],
)
def test_output_to_a_full_disk_fails_with_the_cause_and_no_traceback(shared_home, arguments):
    with open("/dev/full", "w") as full:
        process = shared_home.spawn("miner", *arguments, stdout=full)
    said = process.communicate()[1]
    assert process.returncode == 1
    assert said.splitlines()[-2] == "miner: No space left on device: the output"
