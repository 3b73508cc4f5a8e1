"""`again` and `compare` when work moves elsewhere, sessions are deleted or a project is renamed."""

import json
import shutil
from pathlib import Path

import pytest

from minerd.base import disk
from minerd.operations.verify import verify
from minerd_protocol._wording.comparison_text import listing
from support.coordinator import do_the_rest, prepared
from support.history import Session
from support.home import findings, record
from support.proposals import repository
from support.released import FORMAT_1, released_run
from support.repository import git
from support.seasons import CHANGE, CHANGELOG, TESTS, add_month, by_key

SHOP, BLOG, STORE = "/home/dev/shop", "/home/dev/blog", "/home/dev/store"
FORGOT = "you forgot to update the changelog again"


@pytest.fixture
def home(shared_home):
    yield shared_home
    for folder in (shared_home.source, shared_home.workdir):
        shutil.rmtree(folder, ignore_errors=True)


def applied_in_march(home, *selection, project=SHOP):
    add_month(home, 3, project)
    run = home.json("mine", *(selection or ["--all-projects"]), "--yes")["path"]
    home.miner("mark", run, by_key(findings(run))[CHANGELOG]["id"], "applied", "--at", CHANGE)


def again(home):
    """Returns what it printed, on one line, and the run's `findings.json`."""
    done = home.miner("again", "last", "--yes")
    folder = Path(home.json("show", "last")["path"])
    assert verify(folder).problems == []
    printed = " ".join((done.stderr + done.stdout).split())
    return printed, json.loads((folder / "findings.json").read_text())


def compared(home, word, *arguments):
    (row,) = (r for r in home.json("compare", "last", *arguments)["findings"] if word in r["title"])
    return row


def counts(row):
    sides = row["workBefore"]["cycles"], row["workAfter"]["cycles"]
    return row["occurrencesBefore"], row["occurrencesAfter"], *sides, row["verdict"]


def printed_comparison(home, *arguments):
    return " ".join(home.miner("compare", "last", *arguments).stdout.split())


def rewrite(folder, name, text):
    (folder / name).write_text(text)
    run = record(folder)
    run["digests"][name] = disk.digest(text.encode())
    (folder / "run.json").write_text(json.dumps(run))


def add_sessions(home, project, month, count, complaints):
    """Each has three cycles, and the first few a complaint."""
    for number in range(count):
        # Entries with the same time and text would be copies of each other.
        minute = sum(project.encode()) % 60
        start = f"2026-{month:02}-{2 + number // 12:02}T{2 * (number % 12):02}:{minute:02}:00Z"
        session = Session(project, start)
        session.turn(f"Go {project} {month}.{number}").turn(FORGOT if number < complaints else "ok")
        home.add(session.turn("Thanks"))


def test_a_problem_has_not_improved_because_its_project_was_left(home):
    applied_in_march(home)
    add_month(home, 4, BLOG)
    printed, stored = again(home)
    assert by_key(stored["findings"])[CHANGELOG]["trend"] is None
    assert "0 not seen since, 1 in projects with no new sessions" in printed
    row = compared(home, CHANGELOG)
    assert counts(row) == (12, 0, 48, 0, "too-little-data")
    assert (row["after"], row["projects"], row["untested"]) == (None, [SHOP], "no-work-after")
    assert "12 in 48 before, no work after: nothing to compare" in printed_comparison(home)
    assert compared(home, TESTS, "--at", CHANGE)["untested"] == "no-work-before"
    assert compared(home, "python", "--at", CHANGE)["untested"] == "other-projects"


def test_rates_are_of_the_findings_own_projects_and_a_shift_among_them_is_no_change(home):
    add_sessions(home, SHOP, 3, 30, 30)
    add_sessions(home, SHOP, 4, 2, 2)
    add_sessions(home, BLOG, 3, 10, 1)
    add_sessions(home, BLOG, 4, 40, 4)
    add_sessions(home, STORE, 3, 3, 3)
    add_sessions(home, "/home/dev/notes", 4, 5, 0)
    home.mine()
    row = compared(home, CHANGELOG, "--at", CHANGE)
    assert counts(row) == (31, 6, 120, 126, "no-clear-change")
    assert (row["projects"], row["elsewhere"]) == ([BLOG, SHOP], 3)


def test_the_time_before_is_taken_from_the_earlier_run_once_its_sessions_are_deleted(home):
    applied_in_march(home)
    shutil.rmtree(home.source)
    add_month(home, 4, SHOP)
    printed, stored = again(home)
    assert "12 sessions (2026-03-02 to 2026-03-24) that an earlier run read are gone" in printed
    assert "Not found again: You keep saying" in printed
    assert len(stored["earlier"]["gone"]["sources"]) == 12
    row = compared(home, CHANGELOG)
    assert counts(row) == (12, 0, 48, 48, "improved")
    assert (row["fromEarlierRun"], row["number"]) == (12, None)
    assert counts(compared(home, "python", "--at", CHANGE)) == (12, 12, 48, 48, "no-clear-change")
    # Nobody looked for this one in March, so it has not grown from nothing.
    assert counts(compared(home, TESTS, "--at", CHANGE)) == (0, 12, 0, 48, "too-little-data")

    shutil.rmtree(home.source)
    add_month(home, 5, SHOP)
    assert "24 sessions (2026-03-02 to 2026-04-24)" in again(home)[0]
    assert counts(compared(home, CHANGELOG)) == (12, 0, 48, 96, "improved")
    assert counts(compared(home, TESTS, "--at", "2026-05-01")) == (
        12,
        12,
        48,
        48,
        "no-clear-change",
    )


def test_what_is_left_of_a_finding_is_one_row_with_every_occurrence(home):
    applied_in_march(home)
    for path in sorted(home.source.iterdir())[1:]:
        path.unlink()
    add_sessions(home, SHOP, 4, 6, 0)
    again(home)
    assert counts(compared(home, CHANGELOG))[:4] == (12, 0, 48, 18)


def test_one_recurrence_is_counted_although_no_session_of_the_finding_is_left(home):
    applied_in_march(home)
    shutil.rmtree(home.source)
    add_sessions(home, SHOP, 4, 6, 1)
    assert "Not found again: You keep saying" not in again(home)[0]
    assert counts(compared(home, CHANGELOG))[:4] == (12, 1, 48, 18)


def test_sessions_that_were_moved_or_live_on_in_a_fork_count_once(home):
    parent = Session(SHOP, "2026-03-27T12:00:00Z").turn("Go").turn(FORGOT)
    original = home.add(parent)
    parent.records[0] |= {"id": "fork", "parentSession": str(original)}
    home.add(parent.turn("Thanks"))
    applied_in_march(home)
    original.unlink()
    (home.source / "moved").mkdir()
    for path in home.source.glob("*.jsonl"):
        path.rename(home.source / "moved" / path.name)
    printed, stored = again(home)
    assert "Nothing is new" in printed
    assert stored["earlier"]["gone"]["sources"] == [str(original)]
    assert counts(compared(home, CHANGELOG))[:4] == (13, 0, 51, 0)


def test_a_renamed_project_has_no_new_sessions_until_it_is_joined(home):
    old, new = "/home/dev/till", "/home/dev/register"
    applied_in_march(home, "--project", old, project=old)
    march = list(home.source.iterdir())
    add_month(home, 4, new)
    printed, _ = again(home)
    for said in (printed, printed_comparison(home)):
        assert ("no new sessions since run" in said, "not seen since" in said) == (True, False)
        assert f"Not on this disk: {old}." in said
    home.miner("projects", "join", new, old)
    for path in march:
        path.unlink()
    assert "Not on this disk" not in again(home)[0]
    row = compared(home, CHANGELOG)
    assert (counts(row), row["projects"]) == ((12, 0, 48, 48, "improved"), [new])


def test_what_only_a_released_version_reported_is_not_called_cured(home):
    folder = released_run(home, "completed")
    shutil.copytree(FORMAT_1 / "history", home.source)
    for finding in findings(folder):
        home.miner("mark", folder, finding["id"], "applied")
    printed, stored = again(home)
    assert {each["reason"] for each in stored["earlier"]["lapsed"]} == {"other-analysis"}
    assert ("Cannot tell:" in printed, "Not found again" in printed) == (True, False)
    for name in ("summary.md", "report.html"):
        text = Path(home.json("show", "last")["path"], name).read_text()
        assert ("it may still occur" in text, "Not found again" in text) == (True, False)
    comparison = home.json("compare", "last")
    assert all(row["number"] for row in comparison["findings"])
    assert "no rates for an applied finding, since other rules" in comparison["notes"][-1]


def test_a_theme_of_other_rules_is_not_followed_by_its_single_remarks(home):
    for day, said in enumerate(("you forgot my blue hat", "you forgot the invoice total"), 1):
        home.add(Session(SHOP, f"2026-03-0{day}T12:00:00Z").turn("Go").turn(said))
    with home.client("host") as client:
        run = prepared(client).run_id
        do_the_rest(client, run)
    home.miner("mark", run, 1, "applied")
    printed = home.miner("again", run, "--analyst", "signals", "--yes").stdout
    assert "Cannot tell: The changelog is forgotten" in printed


@pytest.mark.parametrize("has_other_findings", [False, True])
def test_what_a_model_may_have_renamed_gets_no_verdict(home, has_other_findings):
    add_sessions(home, SHOP, 3, 12, 12)
    with home.client("host") as client:
        run = prepared(client).run_id
        do_the_rest(client, run)
        client.run_mark(run=run, finding=1, status="applied", at=CHANGE)
        shutil.rmtree(home.source)
        add_sessions(home, SHOP, 4, 12, 0)
        if has_other_findings:
            home.add(Session(SHOP, "2026-04-02T23:00:00Z").turn("Go").turn("you forgot the notes"))
        for _ in ("while the other finding is new", "and once it is not"):
            run = client.run_again(run=run).run_id
            client.run_watch(run=run, until="prepared")
            do_the_rest(client, run, title="Release notes go missing")
            (row,) = client.run_compare(run=run).findings
            assert (row.occurrences_before, row.lower_bound) == (12, True)
            assert row.untested == ("may-be-renamed" if has_other_findings else None)
            assert row.verdict == ("too-little-data" if has_other_findings else "improved")


def test_a_failure_that_recurs_too_rarely_to_be_reported_is_not_called_cured(home):
    applied_in_march(home)
    id = by_key(findings(home.json("show", "last")["path"]))["python"]["id"]
    home.miner("mark", "last", id, "applied", "--at", CHANGE)
    shutil.rmtree(home.source)
    add_month(home, 4, SHOP, 1)
    add_sessions(home, SHOP, 5, 12, 0)
    assert "No longer reported: The agent keeps running `python`" in again(home)[0]
    assert not [row for row in home.json("compare", "last")["findings"] if "python" in row["title"]]


@pytest.mark.parametrize("more", ["", ", but do not push"])
def test_what_is_said_again_and_makes_no_finding_is_not_called_cured(home, more):
    applied_in_march(home)
    shutil.rmtree(home.source)
    add_sessions(home, SHOP, 4, 12, 0)
    said = f"Bump the version, tag it, and update the changelog that everybody forgot{more}"
    home.add(Session(SHOP, "2026-04-20T12:00:00Z").turn(said))
    assert "No longer reported: You keep saying" in again(home)[0]
    assert "no rates for an applied finding" in home.refusal("compare", "last")["message"]


def test_a_repeat_as_the_first_release_stored_it_verifies_and_says_what_it_lacks(home):
    applied_in_march(home)
    next(home.source.iterdir()).unlink()
    add_month(home, 4, SHOP)
    stored = again(home)[1]
    folder = Path(home.json("show", "last")["path"])
    earlier = json.loads((folder / "earlier.json").read_text())
    del earlier["sessions"], earlier["method"]
    for finding in earlier["findings"]:
        for name in ("cycles", "reach", "method", "lowerBound", "gist", "reason"):
            del finding[name]
    for name in ("gone", "otherAnalysis", "missingFolders"):
        del stored["earlier"][name]
    rewrite(folder, "earlier.json", json.dumps(earlier))
    rewrite(folder, "findings.json", disk.as_json(stored).decode())
    assert verify(folder).problems == []
    assert counts(compared(home, CHANGELOG)) == (11, 0, 44, 48, "improved")
    assert "is gone from the history. The counts lack" in printed_comparison(home)
    assert "1 session that an earlier run read is gone" in again(home)[0]


def test_a_comparison_lists_few_rows_that_say_nothing_and_the_tested_ones_first(home):
    add_month(home, 3, SHOP)
    add_month(home, 4, SHOP)
    home.mine()
    comparison = home.json("compare", "last", "--at", CHANGE)
    tested = comparison["findings"]
    rare = {**tested[0], "verdict": "too-little-data", "interval": None, "untested": "rare"}
    ((_, rows),) = listing({**comparison, "findings": [rare] * 30 + tested}, 25)
    assert [row["untested"] for row in rows] == [None] * len(tested) + ["rare"] * 10
    assert printed_comparison(home, "--at", CHANGE).startswith("3 findings tested: 1 worse, 1 impr")


def test_verify_notices_a_false_account_of_what_is_gone(home):
    applied_in_march(home)
    next(home.source.iterdir()).unlink()
    gone = again(home)[1]["earlier"]["gone"]
    folder = Path(home.json("show", "last")["path"])
    written = (folder / "findings.json").read_text()
    kept = str(next(home.source.iterdir()))
    date = f'"firstDate": "{gone["firstDate"]}",\n      "lastDate"'
    for true, false in ((gone["sources"][0], kept), (date, date.replace("2026", "2025"))):
        rewrite(folder, "findings.json", written.replace(true, false))
        assert "`earlier` in findings.json" in verify(folder).problems[0]


def test_a_commit_from_before_all_the_history_is_no_split(home, tmp_path):
    project = repository(tmp_path.resolve(), {"AGENTS.md": b"- Be brief.\n"})
    git(project, "add", ".")
    git(project, "commit", "-m", "Rules", GIT_COMMITTER_DATE="2025-01-01T00:00:00Z")
    add_sessions(home, str(project), 3, 3, 3)
    home.mine()
    assert "since its first session" in home.refusal("compare", "last")["message"]
