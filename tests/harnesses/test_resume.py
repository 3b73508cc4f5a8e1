"""What holds for any Claude Code or Codex session, however it goes and wherever a read ends."""

import copy
import pickle
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minerd.harnesses.branches import BranchedEarlier
from minerd.harnesses.file import open_session
from minerd.harnesses.session import Snapshot
from support.harnesses import REJECTED, ClaudeCode, Codex

LIMIT = 1 << 26
SECRET = "zanzibar"


class Relayed(ClaudeCode):
    def response(self, *blocks, **fields):
        message = super().response(*blocks, **fields).records[-1]["message"]
        advice = {"type": "advisor_message", "input_tokens": 9}
        message["id"] = "relay"
        message["usage"] |= {"input_tokens": len(self.records), "iterations": [advice]}
        return self


def rewind(session):
    if isinstance(session, Codex):
        return session.event("thread_rolled_back", num_turns=1)
    session.leaf = session.records[1]["uuid"]
    return session.human(SECRET)


STEPS = [
    lambda s: s.human(SECRET),
    lambda s: s.assistant(SECRET),
    lambda s: s.bash(SECRET, SECRET, 1),
    lambda s: s.queued(SECRET),
    lambda s: s.aborted(),
    lambda s: s.fork(),
    rewind,
]
CLAUDE_CODE_STEPS = [
    lambda s: s.compacted(),
    lambda s: s.queue("enqueue", content=SECRET),
    lambda s: s.queue("remove"),
    lambda s: s.call("Edit", f"{REJECTED} the user said:\n{SECRET}", failed=True),
    lambda s: s.records.append(s.records[0]) or s,
    lambda s: s.records.append(s.records[max(-3, -len(s.records))]) or s,
    lambda s: s.add("system", subtype="scheduled_task_fire"),
    lambda s: s.call("AskUserQuestion", f'"{SECRET}"="no"', questions=[{"question": SECRET}]),
]
RUN = f"tools.exec_command({{cmd: '{SECRET}'}})"
QUESTIONS = {"questions": [{"id": SECRET, "question": SECRET, "options": [{"label": SECRET}]}]}
CODEX_STEPS = [
    lambda s: s.script(f"{RUN}; tools.look('{SECRET}')", {"output": SECRET, "session_id": 7}),
    lambda s: s.script(f"{RUN}; if (a) {RUN}", ends=[{"command": [SECRET], "exit_code": 1}] * 2),
    lambda s: s.call("exec", "Script running with cell ID 1\nOutput:\n", RUN),
    lambda s: s.call("wait", "Script failed\nOutput:\n", {"cell_id": "1"}),
    lambda s: s.call("request_user_input", '{"answers": {"a": {"answers": ["b"]}}}', QUESTIONS),
    lambda s: s.call("request_user_input_async", "", QUESTIONS),
    lambda s: s.imported(SECRET, SECRET, began="2026-01-01T10:00:00Z"),
    lambda s: s.fork(thread_source="subagent"),
]
KINDS = {
    "claude-code": (ClaudeCode, STEPS + CLAUDE_CODE_STEPS),
    "claude-code 1": (lambda: ClaudeCode(version="1.0.60"), STEPS + CLAUDE_CODE_STEPS),
    "claude-code through the SDK": (
        lambda: ClaudeCode(entrypoint="sdk-py"),
        [*STEPS, *CLAUDE_CODE_STEPS, lambda s: s.human(SECRET, origin={"kind": "human"})],
    ),
    "claude-code behind a relay": (Relayed, STEPS + CLAUDE_CODE_STEPS),
    "codex": (Codex, STEPS + CODEX_STEPS),
    "codex without turn ids": (lambda: Codex(turn_ids=False), STEPS + CODEX_STEPS),
}


@st.composite
def sessions(draw):
    make, steps = KINDS[draw(st.sampled_from(sorted(KINDS)))]
    session = make().turn(SECRET)
    for step in draw(st.lists(st.sampled_from(steps), min_size=2, max_size=10)):
        session = step(session)
    return session


def read_from(path, length=None, state=None):
    until = length and Snapshot("", length, "")
    with open_session(str(path), LIMIT, until=until) as session:
        assert state is None or session.resume(pickle.loads(state))
        entries = list(session.entries(fingerprints=True))
        return entries, session.abandoned(), session.resume_state()


def resumed_at(path, length):
    """Returns the resume state, if the rest could be read from it."""
    whole, abandoned, _ = read_from(path)
    first, earlier, state = read_from(path, length)
    with suppress(BranchedEarlier):
        if state:
            rest, later, _ = read_from(path, None, pickle.dumps(state))
            assert (first + rest, earlier + later) == (whole, abandoned)
            return pickle.dumps(state)
    return None


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("resume") / "s.jsonl"


@settings(max_examples=150)
@given(sessions(), st.floats(0, 1))
def test_a_read_in_two_parts_equals_a_whole_one_and_its_state_holds_no_text(path, session, at):
    data = session.write(path).read_bytes()
    length = data.index(b"\n", int(at * (len(data) - 1))) + 1
    assert SECRET.encode() not in (resumed_at(path, length) or b"")


def test_real_sessions_resume_from_their_middle(corpus):
    for path in [*corpus.glob("claude-code/**/*.jsonl"), *corpus.glob("codex/**/*.jsonl")]:
        data = path.read_bytes()
        assert resumed_at(path, data.index(b"\n", len(data) // 2) + 1), path


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places_in(value[key])


@settings(max_examples=150)
@given(sessions(), st.randoms(), st.sampled_from([None, 7, -1.5, True, "", [], [3], {}, {"a": 1}]))
def test_a_field_of_the_wrong_type_costs_no_other_record(path, session, random, wrong):
    session.records[-1] = copy.deepcopy(session.records[-1])
    for holder, key in random.sample(list(places_in(session.records[-1])), 2):
        holder[key] = wrong
    entries, _, _ = read_from(session.write(path))
    assert {entry.line for entry in entries} == set(range(1, len(session.records) + 1))
    assert {e.line for e in entries if e.kind == "damaged"} <= {len(session.records)}
