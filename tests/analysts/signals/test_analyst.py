import errno
import subprocess
import sys

import orjson
import pytest

from minerd.analysts.signals import analyst
from minerd.base import disk
from minerd.cut import snippet
from minerd.cut.finished import CutTask
from minerd.cut.ledger import write_ledger
from minerd.cut.passage import Passage, SessionRef
from minerd.cut.stored import LEDGER, SNIPPET
from minerd.findings.finding import Citation, Draft
from minerd.tasks.outputs import Output
from minerd.tasks.rounds import MergedFindings, Round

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
    return analyst.SignalsJob(tmp_path / "run", tasks)


def names(job):
    return [sorted(p.name for p in Output(job.run, t.id).folder.iterdir()) for t in job.tasks]


def test_a_rule_that_misquotes_loses_only_that_citation(job, monkeypatch):
    def detect(_):
        real, invented = Citation("E1", SAID), Citation("E1", "words that nobody said")
        return [
            Draft("Half true", "correction", citations=[invented, real]),
            Draft("Untrue", "correction", citations=[invented]),
        ]

    monkeypatch.setattr(analyst, "detect", detect)
    assert analyst.analyse(job) == 2 * len(job.tasks)
    [finding] = Output(job.run, "T0001").required().findings
    assert (finding.title, [item.quote for item in finding.evidence]) == ("Half true", [SAID])


def test_each_step_of_a_jobs_commit_is_flushed_before_the_next(job, monkeypatch):
    flushed = []

    def flush_tree(_):
        if names(job) not in flushed:
            flushed.append(names(job))

    monkeypatch.setattr(disk, "flush_tree", flush_tree)
    analyst.analyse(job)
    assert flushed == [
        3 * [[".accepted.json.tmp", "attempt-1.md"]],
        3 * [["accepted.json", "attempt-1.md"]],
        3 * [["accepted.json", "analysis.md"]],
    ]


def test_a_job_that_cannot_flush_accepts_nothing_and_reuses_no_attempt(job, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(disk, "flush_tree", full)
        with pytest.raises(OSError, match="No space"):
            analyst.analyse(job)
    assert names(job) == 3 * [["attempt-1.md"]]
    analyst.analyse(job)
    assert [Output(job.run, task.id).required().attempt for task in job.tasks] == [2, 2, 2]


@pytest.mark.parametrize("tasks", [0, 1, 3])
def test_a_rounds_digest_is_that_of_its_findings_as_a_json_list(job, tasks):
    analyst.analyse(job)
    findings = MergedFindings.after_analysis(
        job.run, [task.id for task in job.tasks[:tasks]]
    ).findings
    assert len(findings) >= tasks
    digest = Round(1, True, {}).digests(findings)["findings"]
    assert digest == disk.digest(orjson.dumps(list(findings.values())))


def test_naming_a_job_loads_neither_the_rules_nor_pydantic():
    script = f"import sys, {analyst.__name__}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"pydantic", "minerd.analysts.signals.human", "minerd.analysts.signals.failures"}
    assert heavy.isdisjoint(loaded)
