"""What a released version stored opens, whole, in this one. make.py wrote the folders."""

import json
import shutil
from pathlib import Path

import pytest

from support.home import findings

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/stats.sqlite"))

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def copied(release, name, home):
    (folder,) = (release / "runs").glob(f"{name}_*")
    return shutil.copytree(folder, home.workdir / folder.name)


def within(stored, current):
    """A later version may add fields, and may drop or change none."""
    if isinstance(stored, dict):
        return all(within(value, current[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(current) and all(map(within, stored, current))
    return stored == current


def test_a_completed_run_is_whole_and_can_be_built_on(release, home):
    folder = copied(release, "completed", home)
    run, stored = str(folder), findings(folder)
    with home.client() as client:
        assert client.run_show(run=run).state == "completed"
        assert client.run_verify(run=run).problems == []
        shown = client.run_findings(run=run, limit=len(stored)).findings
        assert [(f.id, f.occurrences, len(f.evidence)) for f in shown] == [
            (f["id"], f["occurrences"], len(f["evidence"])) for f in stored
        ]
        assert shown[0].mark.status == "applied"
        assert client.run_context(run=run, finding=shown[0].id).exchanges
        assert client.run_compare(run=run).findings[0].id == shown[0].id
        client.run_mark(run=run, finding=shown[1].id, status="dismissed")
        assert shown[0].title in Path(client.run_report(run=run).path).read_text()
        assert client.run_verify(run=run).problems == []
        reused = client.run_reuse(run=run, goal="What else?", analyst="signals")
        assert client.run_watch(run=reused.run_id).state == "completed"


def test_an_interrupted_run_resumes_and_keeps_what_was_accepted(release, home):
    folder = copied(release, "interrupted", home)
    accepted = (folder / "analyze/T0001/analysis.md").read_bytes()
    before = home.json("show", folder)
    assert (before["state"], before["tasks"]["done"]) == ("interrupted", 1)
    after = home.json("resume", folder, "--analyst", "signals", "--yes")
    assert (after["state"], after["tasks"]["done"]) == ("completed", before["tasks"]["total"])
    assert (folder / "analyze/T0001/analysis.md").read_bytes() == accepted
    assert home.json("verify", folder)["problems"] == []


def test_a_statistics_store_gives_its_figures_and_its_history_is_not_counted_again(release, home):
    home.configure("")
    (home.minerd / "state").mkdir(0o700)
    shutil.copy(release / "stats.sqlite", home.minerd / "state")
    with home.client() as client:
        for _ in ("without the history", "with it"):
            for view, stored in json.loads((release / "stats.json").read_text()).items():
                current = client.stats_query(view=view, range="all").model_dump(mode="json")
                assert within(stored, current), view
            shutil.copytree(release / "history", home.source, dirs_exist_ok=True)
