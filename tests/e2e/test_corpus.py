"""Whole runs on real sessions."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from benchmarks.corrections import score
from support.history import Session
from support.home import findings, record


def source(folder):
    return {"PI_CODING_AGENT_SESSION_DIR": str(folder)}


@pytest.mark.parametrize("detail", ["conversation", "standard", "full"])
@pytest.mark.parametrize("name", ["pi-public", "pi-scripted", "pi-family"])
def test_every_real_session_is_read_and_the_run_verifies(shared_home, corpus, name, detail):
    folder = shared_home.mine("--detail", detail, env=source(corpus / name))
    coverage = record(folder)["coverage"]
    assert coverage["sessions"] == len(list((corpus / name).rglob("*.jsonl")))
    assert coverage["damaged"]["files"] == 0
    assert shared_home.json("verify", folder)["problems"] == []
    assert "signals.misquoted" not in {event["event"] for event in shared_home.whole_log()}


def test_corrections_reach_sixty_percent_precision_and_recall(shared_home, corpus):
    folder = shared_home.mine(env=source(corpus / "pi-public"))
    precision, recall = score(folder / "findings.json", corpus / "corrections.tsv")
    assert min(precision, recall) >= 0.6
    for finding in (finding for finding in findings(folder) if finding["kind"] == "correction"):
        for item in (item for item in finding["evidence"] if not item["context"]):
            line = Path(item["source"]).read_bytes().split(b"\n")[item["line"] - 1]
            assert b'"role":"user"' in line


@pytest.mark.timeout(300)
def test_each_odd_source_gives_its_stated_coverage(shared_home, corpus):
    for name, expected in json.loads((corpus / "odd/expected.json").read_text()).items():
        environment = source(corpus / "odd" / name)
        coverage = shared_home.json("preview", "--all-projects", env=environment)
        assert [
            coverage["sessions"],
            coverage["damaged"]["files"],
            coverage["unsupported"]["sessions"],
        ] == [expected[key] for key in ("sessions", "damagedFiles", "unsupportedSessions")], name
        folder = shared_home.mine("--skip-unsupported", env=environment)
        snippets = "".join(path.read_text() for path in folder.glob("plan/T*/snippet.md"))
        assert snippets.count("] assistant") == expected["llmCalls"], name


def test_a_correction_planted_in_the_middle_of_the_longest_session_reaches_the_summary(
    home, corpus
):
    longest = max((corpus / "pi-public").rglob("*.jsonl"), key=lambda path: path.stat().st_size)
    lines = longest.read_bytes().split(b"\n")
    middle = len(lines) // 2
    planted = Session().human("you forgot the planted correction").records[1]
    lines.insert(middle, json.dumps(planted).encode())
    home.source.mkdir(parents=True)
    (home.source / "long.jsonl").write_bytes(b"\n".join(lines))
    analyst = shlex.join([sys.executable, "-m", "support.instant_analyst"])
    environment = {"PROMPT_LOG": os.devnull}
    folder = home.mine("Goal", "--analyst", "command", "--command", analyst, env=environment)
    summary = (folder / "summary.md").read_text()
    assert "`you forgot the planted correction`" in summary
    assert f"long.jsonl:{middle + 1}`" in summary
