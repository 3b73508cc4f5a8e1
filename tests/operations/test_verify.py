"""`verify` needs only the folder, and notices any tampering with it."""

import json
import shutil
from pathlib import Path

import pytest

from minerd.base import disk
from minerd.operations.verify import verify
from support.coordinator import do_task, prepared


@pytest.fixture(scope="module")
def original(shared_home):
    shared_home.add_corrections(2)
    folder = shared_home.mine("What recurs?")
    shutil.rmtree(shared_home.source)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved")


def vouched_files(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.parent.name != "cache")
    return [path for path in files if path.name not in ("lock", ".gitignore", "run.json")]


def edit_json(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def test_a_moved_run_verifies_without_its_sources_and_a_tampered_one_exits_1(shared_home, folder):
    assert "is intact" in shared_home.miner("verify", folder).stdout
    (folder / "summary.md").write_text("All is well.")
    assert "summary.md was changed" in shared_home.miner("verify", folder, status=1).stdout


@pytest.mark.parametrize(
    "tamper", [lambda path: path.write_bytes(path.read_bytes() + b"x"), lambda path: path.unlink()]
)
def test_changing_or_deleting_any_file_is_noticed(folder, tamper):
    assert len(vouched_files(folder)) > 15
    for path in [*vouched_files(folder), folder / "run.json"]:
        kept = path.read_bytes()
        tamper(path)
        assert not verify(folder).ok, path
        path.write_bytes(kept)
    assert verify(folder).ok


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("run.json", lambda run: run.update(goal="Another goal")),
        ("run.json", lambda run: run["tasks"].update(done=1)),
        ("run.json", lambda run: run["coverage"].update(sessions=9)),
        ("run.json", lambda run: run["cut"].update(shown=1)),
        ("run.json", lambda run: run["digests"].pop("summary.md")),
        ("analyze/T0001/accepted.json", lambda it: it["findings"][0]["evidence"][0].update(line=1)),
        ("analyze/T0001/accepted.json", lambda it: it["findings"].clear()),
        ("analyze/T0001/accepted.json", lambda it: it["findings"][0].update(title="Reworded")),
        ("synthesis/R1/S0001/accepted.json", lambda it: it["synthesis"].update(answer="Invented")),
        ("synthesis/R1/S0001/accepted.json", lambda it: it["synthesis"]["merges"].clear()),
        ("synthesis/R1/S0001/accepted.json", lambda it: it.update(synthesis=None)),
        ("synthesis/R1/round.json", lambda it: it["tasks"]["R1/S0001"].pop()),
        ("synthesis/R1/round.json", lambda it: it.update(tasks=None)),
    ],
)
def test_a_well_formed_edit_of_a_record_is_noticed(folder, name, change):
    edit_json(folder / name, change)
    assert not verify(folder).ok


def test_an_invented_quote_is_noticed_though_its_digest_was_forged_too(folder):
    path = folder / "analyze/T0001/analysis.md"
    path.write_text(path.read_text().replace("you forgot", "you never bother"))
    forged = disk.digest(path.read_bytes())
    edit_json(path.with_name("accepted.json"), lambda accepted: accepted.update(output=forged))
    assert "The quote is not in" in verify(folder).problems[0]


def test_an_inflated_count_is_noticed_though_its_digest_was_forged_too(folder):
    edit_json(folder / "findings.json", lambda it: it["findings"][0].update(occurrences=40))
    forged = {"findings.json": disk.digest((folder / "findings.json").read_bytes())}
    edit_json(folder / "run.json", lambda run: run["digests"].update(forged))
    assert verify(folder).problems == [
        "`findings` in findings.json is not what run.json and the accepted outputs give."
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda it: it["findings"].clear(),
        lambda it: it["findings"].append(it["findings"][0]),
        lambda it: it["findings"][0].update(proposal="Delete the tests."),
        lambda it: it["findings"][0].update(sessions=9),
        lambda it: it["findings"][0].update(lastDate="2030-01-01"),
        lambda it: it["findings"][0]["evidence"][0].update(quote="you never bother"),
        lambda it: it["findings"][0]["evidence"].pop(),
        lambda it: it["findings"][0].pop("evidence"),
        lambda it: it["findings"][0].update(earlierIds=["R1/S0001/F1"]),
        lambda it: it.update(answer="All is well."),
        lambda it: it["dropped"].append({"id": "T0001/F1", "title": "", "reason": ""}),
    ],
)
def test_any_forgery_of_the_published_findings_is_noticed(folder, change):
    edit_json(folder / "findings.json", change)
    forged = {"findings.json": disk.digest((folder / "findings.json").read_bytes())}
    edit_json(folder / "run.json", lambda run: run["digests"].update(forged))
    (problem,) = verify(folder).problems
    assert "findings.json" in problem


EDITS_OF_A_FINDING = [
    lambda finding: finding.update(proposal="Delete everything."),
    lambda finding: finding["evidence"][-1].update(quote="you never bother"),
    lambda finding: finding["evidence"][-1].update(speaker="assistant"),
    lambda finding: finding["evidence"].clear(),
    lambda finding: finding["evidence"][-1].update(before="I deleted the database"),
    lambda finding: finding["evidence"][-1].update(context=True),
    lambda finding: finding["evidence"][-1].update(quote=finding["evidence"][-1]["quote"][:3]),
    lambda finding: finding["evidence"].append(finding["evidence"][-1]),
    lambda finding: finding.update(kind="preference"),
    lambda finding: finding.update(title=""),
    lambda finding: finding.update(id="T0001/F2"),
]


def test_an_edited_record_is_noticed_before_any_synthesis_rests_on_it(home):
    home.add_corrections(2)
    with home.client() as client:
        run = prepared(client)
        do_task(client, run.run_id)
    folder = Path(run.path)
    record = folder / "analyze/T0001/accepted.json"
    assert verify(folder).problems == []
    sound = record.read_text()
    for edit in EDITS_OF_A_FINDING:
        edited = json.loads(sound)
        edit(edited["findings"][0])
        record.write_text(json.dumps(edited))
        (problem,) = verify(folder).problems
        assert "accepted.json is not what analysis.md gives" in problem


def test_an_added_task_is_noticed(folder):
    shutil.copytree(folder / "plan/T0001", folder / "plan/T0099")
    assert "is no task of this run" in verify(folder).problems[0]
