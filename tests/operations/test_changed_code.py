"""What a run recorded stays valid when the code that made it changes."""

import json
import shutil
from pathlib import Path

import minerd
import minerd_protocol
from minerd_client.demo import write_history
from support.home import findings
from support.released import released_run

NEW_FIELD = "    confidence: float | None = 0.5\n"
# Each is a file, a line of it, and what is put after that line.
CHANGES = [
    ("minerd/findings/finding.py", "    rule: Rule | None = None\n", NEW_FIELD),
    ("minerd/findings/finding.py", "did or said last before it.\n", NEW_FIELD),
    ("minerd/findings/instruction_files.py", "    since: int\n", NEW_FIELD),
    ("minerd_protocol/findings.py", "    last_date: str\n", NEW_FIELD),
    ("minerd_protocol/selection.py", "    catalogued: int\n", NEW_FIELD),
    ("minerd/findings/ranking.py", "sorted(findings, key=order", ", reverse=True"),
    ("minerd/findings/markdown.py", "claim.prose = paragraphs(prose)", ".upper()"),
]


def change_the_code(home):
    copy = home.path / "changed"
    for package in (minerd, minerd_protocol):
        shutil.copytree(Path(package.__file__).parent, copy / package.__name__)
    for name, line, addition in CHANGES:
        source = (copy / name).read_text()
        assert line in source, name
        (copy / name).write_text(source.replace(line, line + addition, 1))
    home.customize(f"import sys; sys.path.insert(0, {str(copy)!r})")


def test_runs_verify_after_the_finding_gains_a_field_and_the_ranking_changes(home):
    completed, interrupted = released_run(home, "completed"), released_run(home, "interrupted")
    write_history(home.source)
    present = home.mine()
    change_the_code(home)

    for run in (completed, interrupted, present):
        assert home.json("verify", run)["problems"] == []
    with home.client() as client:
        shown = client.run_findings(run=str(completed), dismissed=True, limit=100).findings
    assert [finding.id for finding in shown] == [finding["id"] for finding in findings(completed)]
    assert home.json("resume", interrupted, "--analyst", "signals", "--yes")["state"] == "completed"
    assert home.json("verify", interrupted)["problems"] == []

    # The changes did take effect, and yet nothing of them reached the disk.
    later = home.mine()
    titles = [[finding["title"] for finding in findings(run)] for run in (later, present)]
    assert (titles[0] != titles[1], sorted(titles[0])) == (True, sorted(titles[1]))
    with home.raw().hello() as raw:
        assert (
            raw.call("run.findings", run=str(later))["result"]["findings"][0]["confidence"] == 0.5
        )
    assert not [path for path in later.rglob("*.json") if '"confidence"' in path.read_text()]

    home.customize("")
    assert home.json("verify", later)["problems"] == []


def test_a_field_that_a_later_release_stored_is_passed_over(home):
    run = released_run(home, "completed")
    for path in run.glob("analyze/*/accepted.json"):
        stored = json.loads(path.read_text())
        for finding in stored["findings"]:
            finding["confidence"] = finding["evidence"][0]["confidence"] = 0.5
        path.write_text(json.dumps(stored))
    assert home.json("verify", run)["problems"] == []
