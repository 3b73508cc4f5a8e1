import errno
import subprocess
import sys

import pytest

from minerd.analysts.signals import jobs
from minerd.base import disk
from minerd.cut import snippet
from minerd.cut.finished import Cut, CutTask
from minerd.cut.ledger import write_ledger
from minerd.cut.passage import Passage, SessionRef
from minerd.cut.stored import LEDGER, SNIPPET
from minerd.findings.checks import Snippet, check_analysis
from minerd.findings.finding import Citation, Draft
from minerd.findings.instruction_files import Rules
from minerd.findings.merge_checks import check_synthesis
from minerd.tasks.inert import unescaped
from minerd.tasks.outputs import Output
from minerd.tasks.rounds import MergedFindings
from minerd_client.demo import write_history
from support.home import record

SAID = "you forgot to update the changelog"


@pytest.fixture
def job(tmp_path):
    session = SessionRef("/history/a.jsonl", "a", "/home/dev/shop", "pi")
    passage = Passage(SAID, session, "human", "message", 1, 2, 1, 0, follows="answer", label="E1")
    files = {
        SNIPPET: f"## [E1] {snippet.block(passage)}".encode(),
        LEDGER: write_ledger([passage]),
    }
    digests = {name: disk.write_staged(tmp_path / name, data) for name, data in files.items()}
    tasks = [CutTask(f"T000{number}", tmp_path, 100, digests) for number in (1, 2, 3)]
    return jobs.SignalsJob(tmp_path / "run", tasks)


def names(job):
    return [sorted(p.name for p in Output(job.run, t.id).folder.iterdir()) for t in job.tasks]


def test_a_rule_that_misquotes_loses_only_that_citation(job, monkeypatch):
    def detect(_, **_how):
        real, invented = Citation("E1", SAID), Citation("E1", "words that nobody said")
        return [
            Draft("Half true", "correction", citations=[invented, real]),
            Draft("Untrue", "correction", citations=[invented]),
        ]

    monkeypatch.setattr(jobs, "detect", detect)
    assert jobs.analyse(job).withdrawn == 2 * len(job.tasks)
    [finding] = Output(job.run, "T0001").required().findings
    assert (finding.title, [item.quote for item in finding.evidence]) == ("Half true", [SAID])


def test_each_step_of_a_commit_is_flushed_before_the_next(job, monkeypatch):
    job.tasks, flushed = job.tasks[:1], []
    monkeypatch.setattr(disk, "flush", lambda path: flushed.append((path.name, *names(job))))
    Output(job.run, "T0001").folder.mkdir(parents=True)
    jobs.analyse(job)
    assert flushed == [
        (".attempt-1.md.tmp", [".attempt-1.md.tmp"]),
        ("T0001", ["attempt-1.md"]),
        (".accepted.json.tmp", [".accepted.json.tmp", "attempt-1.md"]),
        ("T0001", ["accepted.json", "attempt-1.md"]),
        ("T0001", ["accepted.json", "analysis.md"]),
    ]


def test_a_new_folder_is_flushed_whole_before_it_gets_its_name(job, monkeypatch):
    job.tasks, flushed, folder = job.tasks[:1], {}, job.run / "analyze/T0001"
    folder.parent.mkdir(parents=True)
    monkeypatch.setattr(disk, "flush", lambda path: flushed.update({path.name: folder.exists()}))
    jobs.analyse(job)
    before = dict.fromkeys(["analysis.md", "accepted.json", ".T0001.tmp"], False)
    assert flushed == before | {"analyze": True}


def test_a_job_waits_for_no_other_programs_writes(job, monkeypatch):
    monkeypatch.delattr(disk, "flush_tree")
    jobs.analyse(job)
    assert names(job) == 3 * [["accepted.json", "analysis.md"]]


def test_a_job_that_cannot_flush_accepts_nothing_and_can_be_repeated(job, monkeypatch):
    def full(path):
        if "accepted" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(disk, "flush", full)
        with pytest.raises(OSError, match="No space"):
            jobs.analyse(job)
    assert not list(job.run.glob("analyze/T*"))
    jobs.analyse(job)
    assert sorted(path.name for path in job.run.glob("analyze/*")) == [t.id for t in job.tasks]


def test_a_task_that_was_tried_before_gets_a_new_attempt(job):
    (folder := Output(job.run, "T0002").folder).mkdir(parents=True)
    (folder / "attempt-1.md").write_text("Left by another analyst.")
    jobs.analyse(job)
    assert [Output(job.run, task.id).required().attempt for task in job.tasks] == [1, 2, 1]


def test_what_is_accepted_is_what_the_markdown_beside_it_says(home):
    write_history(home.source)
    run = home.mine()
    cut = Cut.load(run / "plan", record(run)["digests"]["plan/tasks.json"])
    for task in cut.tasks:
        output = Output(run, task.id)
        read_back = check_analysis(
            unescaped(output.published.read_text()), Snippet(task.id, task.passages())
        )
        assert output.required().findings == read_back
    inputs = MergedFindings.after_analysis(run, [task.id for task in cut.tasks]).findings
    output = Output(run, "R1/S0001")
    read_back = check_synthesis(unescaped(output.published.read_text()), inputs, Rules())
    assert len(read_back.merges) > 5
    assert output.required().synthesis == read_back


def test_the_rules_run_once_for_a_task_that_was_gathered(job, monkeypatch):
    job.detected = jobs.gather(job).detected
    monkeypatch.delattr(jobs, "detect")
    assert jobs.analyse(job).withdrawn == 0
    [finding] = Output(job.run, "T0003").required().findings
    assert (finding.kind, [item.quote for item in finding.evidence]) == ("correction", [SAID])


def test_a_worker_that_publishes_loads_neither_the_analysts_nor_the_log():
    script = "import sys, minerd.operations.result_jobs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"minerd.analysts.table", "structlog"}.isdisjoint(loaded)


def test_naming_a_job_loads_neither_the_rules_nor_pydantic():
    script = f"import sys, {jobs.__name__}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"pydantic", "minerd.analysts.signals.table"}
    assert heavy.isdisjoint(loaded)
