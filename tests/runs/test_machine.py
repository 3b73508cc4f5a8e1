"""Any sequence of run methods, by two agents, with crashes between them."""

from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from minerd_protocol import errors
from support.answers import answer_to
from support.coordinator import report
from support.home import record

agents = st.sampled_from(["ada", "bo"])
# What a caller may be told. Any other error fails the test.
REFUSALS = (
    errors.AgentBusy,
    errors.AssertionNeeded,
    errors.LeaseLost,
    errors.NotOwner,
    errors.StaleAttempt,
    errors.WrongState,
)


class Runs(RuleBasedStateMachine):
    def __init__(self, home, cut):
        super().__init__()
        self.home, self.cut, self.stack = home, cut, ExitStack()
        self.clients = {name: self.stack.enter_context(home.client(name)) for name in ("ada", "bo")}
        self.runs, self.owners, self.epochs = [], {}, {}
        self.attempts, self.accepted = [], {}
        self.crashes = 0
        self.start("ada")

    def pick(self, data):
        """A run, and usually its owner."""
        run = data.draw(st.sampled_from(self.runs[::-1]))
        agent = data.draw(st.just(self.owners[run.run_id]) | agents)
        return run, agent, self.clients[agent]

    @rule(agent=agents)
    def start(self, agent):
        with suppress(errors.AgentBusy):
            choice = {"analyst": "coordinator", "delegates": True}
            run = self.clients[agent].run_reuse(run=self.cut, goal="Goal", **choice)
            self.runs.append(run)
            self.owners[run.run_id] = agent

    @rule(data=st.data(), at_once=st.booleans())
    def take(self, data, at_once):
        run, agent, client = self.pick(data)
        with suppress(*REFUSALS):
            if (task := client.task_next(run=run.run_id)).task_id:
                assert agent == self.owners[run.run_id]
                assert (run.run_id, task.task_id) not in self.accepted
                assert task.output_path not in [t.output_path for _, t in self.attempts]
                self.attempts.append((run, task))
                if at_once:
                    self.send(run, task, agent)

    def send(self, run, task, agent):
        text = answer_to(Path(task.input_paths[0]).read_text(), f"Attempt {task.attempt}")
        with suppress(*REFUSALS):
            report(self.clients[agent], run.run_id, task, text=text)
            assert agent == self.owners[run.run_id]
            path = Path(task.output_path).with_name(f"{task.kind}.md")
            assert self.accepted.setdefault((run.run_id, task.task_id), (path, text)) == (
                path,
                text,
            )

    @precondition(lambda self: self.attempts)
    @rule(data=st.data(), agent=agents)
    def report_any_attempt(self, data, agent):
        self.send(*data.draw(st.sampled_from(self.attempts[::-1])), agent)

    @precondition(lambda self: self.attempts)
    @rule(data=st.data(), agent=agents)
    def fail(self, data, agent):
        run, task = data.draw(st.sampled_from(self.attempts[::-1]))
        with suppress(*REFUSALS):
            failure = {"task": task.task_id, "attempt": task.attempt, "reason": "No room"}
            self.clients[agent].task_fail(run=run.run_id, **failure)
            assert agent == self.owners[run.run_id]

    @rule(data=st.data(), vouched=st.booleans())
    def cancel(self, data, vouched):
        run, _, client = self.pick(data)
        ended = client.run_cancel(
            run=run.run_id, workers_finished=vouched, confirmed_run_id=run.run_id
        )
        assert (ended.state == "cancelling") == bool(ended.open_attempts)

    @rule(data=st.data(), vouched=st.booleans())
    def resume(self, data, vouched):
        run, agent, client = self.pick(data)
        said = {"workers_finished": vouched, "confirmed_run_id": run.run_id}
        with suppress(*REFUSALS):
            resumed = client.run_resume(
                run=run.run_id, analyst="coordinator", delegates=True, **said
            )
            if resumed.state != "completed":
                self.owners[run.run_id] = agent

    @rule(data=st.data())
    def finish(self, data):
        run, agent, client = self.pick(data)
        with suppress(*REFUSALS):
            client.run_finish(run=run.run_id, coverage_verified=True, workers_finished=True)
            assert agent == self.owners[run.run_id]
            assert (run.run_id, "R1/S0001") in self.accepted

    @precondition(lambda self: self.attempts and not self.crashes)
    @rule()
    def crash(self):
        self.crashes += 1
        self.home.kill_daemon()

    @invariant()
    def each_run_has_one_owner_and_each_agent_one_active_run(self):
        active = []
        for run in self.runs:
            stored = record(run.path)
            assert stored["lease"]["agent"]["id"] == self.owners[run.run_id]
            assert stored["lease"]["epoch"] >= self.epochs.get(run.run_id, 1)
            self.epochs[run.run_id] = stored["lease"]["epoch"]
            if stored["state"] not in ("completed", "cancelled"):
                active.append(self.owners[run.run_id])
        assert len(active) == len(set(active))

    @invariant()
    def no_accepted_output_is_lost(self):
        for path, text in self.accepted.values():
            assert path.read_text() == text

    def teardown(self):
        with self.stack:
            for id in (run.run_id for run in self.runs):
                self.clients["ada"].run_cancel(run=id, workers_finished=True, confirmed_run_id=id)
                self.clients["ada"].run_delete(run=id, confirmed=True, confirmed_run_id=id)


@pytest.mark.timeout(300)
def test_never_two_owners_and_no_accepted_output_lost(home):
    home.add_corrections(2)
    cut = str(home.mine())
    how = settings(
        max_examples=25,
        stateful_step_count=40,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Runs(home, cut), settings=how)
    assert {"attempt.closed", "run.recovered"} <= {event["event"] for event in home.whole_log()}
