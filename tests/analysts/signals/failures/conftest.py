from dataclasses import dataclass

import pytest

from cut.conftest import Cutting
from minerd.analysts.signals import jobs
from minerd.cut.finished import CutTask
from minerd.findings.finding import Evidence
from minerd.tasks.outputs import Output
from minerd.tasks.rounds import FAILURES_TASK
from support.history import Session


@dataclass
class Found:
    kind: str
    key: str
    title: str
    prose: str
    proposal: str | None
    evidence: list[Evidence]

    @property
    def quotes(self):
        return [item.quote for item in self.evidence if not item.context]


@pytest.fixture
def mine(tmp_path):
    """Cuts sessions, analyses and merges them, and gives the findings of one kind."""

    def mine(*sessions, kind="tool-failure", **options):
        staged = Cutting(tmp_path)(*sessions, **options)
        tasks = [
            CutTask(f"T{n:04}", staged.stage / task["id"], task["tokens"], task["digests"])
            for n, task in enumerate(staged.tasks, 1)
        ]
        job = jobs.SignalsJob(staged.stage / "run", tasks, failures_only=True)
        assert jobs.analyse(job).withdrawn == 0, "a rule misquoted"
        jobs.synthesise(job)
        drafts = {f.id: f for task in tasks for f in Output(job.run, task.id).required().findings}
        assert not any(draft.proposal for draft in drafts.values())
        return [
            Found(m.kind, m.key, m.title, m.prose, m.proposal, _evidence(m, drafts))
            for m in Output(job.run, FAILURES_TASK).required().synthesis.merges
            if kind in (None, m.kind)
        ]

    return mine


def _evidence(merge, drafts):
    return [item for id in merge.merges for item in drafts[id].evidence]


@pytest.fixture
def sessions():
    """Makes sessions that all take the same steps, each on a later day than the one before.

    A step is a command that works, a command with its output and exit code, or a function that is
    given the session.
    """
    days = iter(range(1, 29))

    def sessions(*steps, count=2, harness=Session, cwd="/home/dev/shop"):
        made = [harness(cwd, f"2026-03-{next(days):02}T12:00:00Z") for _ in range(count)]
        for session in made:
            session.human("Carry on with the basket.")
            for step in steps:
                if callable(step):
                    step(session)
                else:
                    session.bash(*([step] if isinstance(step, str) else step))
            session.assistant("Done.")
        return made

    return sessions
