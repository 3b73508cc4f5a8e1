"""`miner show RUN FINDING`, `mark`, `compare` and `report`, on a history with a known change."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from minerd.operations.verify import verify
from minerd_protocol.errors import FindingNotFound, InvalidParams, NoSplit, WrongState
from support.home import findings
from support.repository import commit
from support.seasons import CHANGE, CHANGELOG, TESTS, add_month, by_key


@pytest.fixture(scope="module")
def original(shared_home):
    for month in (3, 4):
        add_month(shared_home, month, shared_home.path / "shop/src")
    folder = shared_home.mine()
    shutil.rmtree(shared_home.source)
    return folder


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved")


@pytest.fixture
def ids(run):
    return {key: finding["id"] for key, finding in by_key(findings(run)).items()}


@pytest.fixture
def client(shared_home):
    with shared_home.client("host") as client:
        yield client


def test_a_tasks_finding_is_shown_in_its_context_without_its_source(shared_home, run, ids, client):
    shown = shared_home.miner("show", run, "t0001/f1").stdout
    assert f"Merged into {ids[CHANGELOG]}." in shown
    assert "  you        Release 3.1\n  tool ✗     $ python app.py\n" in shown
    assert (
        "  assistant  Released.\n> you        »you forgot to update the changelog again«" in shown
    )
    last = client.run_context(run=str(run), finding=ids["python"], page=3)
    assert (last.pages, len(last.exchanges), last.occurrences) == (10, 5, 24)
    for unknown in ("T0001/F99", "../../x/F1"):
        with pytest.raises(FindingNotFound):
            client.run_context(run=str(run), finding=unknown)


def test_a_comparison_gives_rates_verdicts_and_what_else_changed(shared_home, run, ids):
    assert "Before and after" not in (run / "report.html").read_text()
    comparison = shared_home.json("compare", run, "--at", CHANGE)
    rows = {row["id"]: row for row in comparison["findings"]}
    assert {
        key: [rows[ids[key]][name] for name in ("before", "after", "verdict", "lowerBound")]
        for key in (CHANGELOG, TESTS, "python")
    } == {
        CHANGELOG: [25, 0, "improved", False],
        TESTS: [0, 25, "worse", False],
        "python": [25, 25, "no-clear-change", False],
    }
    assert rows[ids[CHANGELOG]]["interval"]["confidence"] == 1 - 0.04 / comparison["tested"]
    (split,) = comparison["splits"]
    assert split["before"] == split["after"] == {"sessions": 12, "cycles": 48}
    assert {"aspect": "model", "name": "fake/newer", "before": 0, "after": 100} in split["shifts"]
    assert "Split at 2026-04-01" in (run / "report.html").read_text()
    assert verify(run).problems == []


def test_the_split_is_the_applied_date_or_else_the_change_in_git(shared_home, run, ids, client):
    with pytest.raises(NoSplit):
        client.run_compare(run=str(run))
    project = shared_home.path / "shop"
    commit(project, "CLAUDE.md", "2026-03-10T00:00:00Z")
    latest = commit(project, "AGENTS.md", "2026-03-30T00:00:00Z")
    commit(project, "app.py", "2026-04-20T00:00:00Z")
    try:
        client.run_mark(run=str(run), finding=ids["python"], status="applied", at="2026-04-22")
        printed = shared_home.miner("compare", run).stdout
    finally:
        shutil.rmtree(project)
    applied, rest = printed.split(f"latest change to {project}/AGENTS.md ({latest[:8]})")
    assert "Split at 2026-04-22, when it was applied" in applied
    assert "22 in 88 before, 2 in 8 after: too few sessions to test" in applied
    assert "changelog”\n    12 in 48 before, 0 in 48 after: improved" in rest
    assert "turns: fake/m, 100% → 0%; fake/newer, 0% → 100%." in " ".join(rest.split())


def test_a_session_across_the_split_counts_its_cycles_where_they_start(run, ids, client):
    (split,) = client.run_compare(run=str(run), at="2026-03-02T12:00:10Z").splits
    assert (split.straddling, split.before.cycles, split.after.cycles) == (1, 1, 95)


def test_marks_are_dated_kept_hidden_and_taken_back(shared_home, run, ids, client):
    started = datetime.now(UTC).replace(microsecond=0)
    marked = shared_home.json("mark", run, "T0001/F1", "dismissed")
    assert marked["finding"] == ids[CHANGELOG]
    assert started <= datetime.fromisoformat(marked["mark"]["at"]) <= datetime.now(UTC)
    repeated = client.run_mark(run=str(run), finding=ids[CHANGELOG], status="dismissed")
    assert repeated.model_dump(mode="json") == marked
    page = client.run_findings(run=str(run))
    assert (page.hidden, ids[CHANGELOG] in [f.id for f in page.findings]) == (1, False)
    before, shelved = (run / "report.html").read_text().split('<details id="dismissed"')
    anchor = f'<article id="{ids[CHANGELOG].replace("/", "-")}"'
    assert (anchor in before, anchor in shelved) == (False, True)
    assert verify(run).problems == []
    client.run_mark(run=str(run), finding=ids[CHANGELOG], status="open")
    assert client.run_findings(run=str(run)).hidden == 0
    with pytest.raises(InvalidParams, match="future"):
        client.run_mark(run=str(run), finding=ids[TESTS], status="applied", at="2999-01-01")


def test_a_finding_is_marked_by_its_number_as_the_screen_shows_it(run, client):
    second = findings(run)[1]["id"]
    for typed in (2, "2", "2.", "#2"):
        assert client.run_mark(run=str(run), finding=typed, status="open").finding == second


def test_marks_made_at_once_are_all_kept(shared_home, run, ids):
    def dismiss(id):
        with shared_home.client() as client:
            client.run_mark(run=str(run), finding=id, status="dismissed")

    with ThreadPoolExecutor() as threads:
        list(threads.map(dismiss, [ids[CHANGELOG], ids[TESTS]]))
    assert len(json.loads((run / "followup.json").read_text())["marks"]) == 2


def test_a_mark_outlives_a_report_that_cannot_be_written_and_the_report_catches_up(
    run, ids, client
):
    obstacle = run / ".report.html.tmp"
    obstacle.symlink_to("nowhere")
    marked = client.run_mark(run=str(run), finding=ids[TESTS], status="dismissed")
    assert "The report does not show this yet" in marked.warnings[0]
    assert verify(run).problems == []
    client.run_report(run=str(run))
    assert 'id="dismissed"' in (run / "report.html").read_text()


def test_report_mends_an_edited_page_and_opens_it(shared_home, run, tmp_path):
    page, opened = run / "report.html", tmp_path / "opened"
    shared_home.miner("report", run, "--no-open")  # Its commands name the folder, which has moved.
    written = page.read_text()
    page.write_text(written.replace("12 times", "2 times"))
    assert "report.html was changed" in verify(run).problems[0]
    browser = f"""sh -c 'echo "$0" > {opened}' %s"""
    assert shared_home.miner("report", run, env={"BROWSER": browser}).stdout == f"{page}\n"
    assert (opened.read_text().strip(), page.read_text()) == (page.as_uri(), written)


def test_damaged_marks_are_named_and_never_overwritten(shared_home, run, ids):
    (run / "followup.json").write_text("{")
    assert shared_home.refusal("mark", run, ids[TESTS], "applied")["kind"] == "run-damaged"
    assert "followup.json" in verify(run).problems[0]
    assert (run / "followup.json").read_text() == "{"


def test_an_unfinished_run_has_no_follow_up(client):
    run = client.run_open().run_id
    for method in (client.run_report, client.run_compare):
        with pytest.raises(WrongState):
            method(run=run)
    client.run_cancel(run=run)


def test_an_agent_marks_and_compares_with_tools(run, ids, client):
    def call(tool, **arguments):
        return client.agent_call(tool=tool, arguments={"run": str(run), **arguments}).text

    assert "miner_mark_finding" in call("miner_compare_run")
    said = call("miner_mark_finding", finding=ids[CHANGELOG], status="applied", at=CHANGE)
    assert f"is applied {CHANGE}" in said
    assert "12 in 48 before, 0 in 48 after: improved\n   25.0 → 0 per" in call("miner_compare_run")
    assert "  assistant: Released." in call("miner_inspect_run", part=ids[CHANGELOG])
