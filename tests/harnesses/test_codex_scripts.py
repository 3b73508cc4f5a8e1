"""The calls that a script makes in Codex's code mode."""

import json

import pytest

from support.harnesses import Codex

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n keep\n-old\n+new\n*** End Patch\n"
EDIT = f"await tools.apply_patch({json.dumps(PATCH)});"


def run(command):
    return f"await tools.exec_command({{cmd: {json.dumps(command)}}});"


def ran(command, code=0):
    words = ["/bin/bash", "-lc", command]
    return {"type": "CommandExecution", "command": words, "exit_code": code, "process_id": "4711"}


def printed(code, output=""):
    return {"chunk_id": "a", "exit_code": code, "output": output}


@pytest.fixture
def calls(read):
    """Each call that has a result, as its target or name, its outcome and its exit code."""

    def calls(session):
        entries = read(session)
        made = {call.id: call for entry in entries for call in entry.calls}
        results = [(e.script_call or made[e.call_id], e) for e in entries if e.kind == "result"]
        return [(call.target or call.name, e.outcome, e.exit_code) for call, e in results]

    return calls


@pytest.mark.parametrize(
    ("source", "targets"),
    [
        ("text(await tools.exec_command({cmd: 'echo \\'a\\''}))", ["echo 'a'"]),
        ('const cmd = "ls"\nawait tools["exec_command"]({cmd, workdir: here()})', ["ls"]),
        ('const a = {"cmd": "ls"}; await tools.exec_command(a)', ["ls"]),
        (f"const p = {json.dumps(PATCH)}; await tools.apply_patch(p)", ["a.py"]),
        (f"await Promise.all([{run('a')[6:-1]}, {run('b')[6:-1]}]); {EDIT}", ["a", "b", "a.py"]),
        ('for (const c of ["a", "b"]) text(await tools.exec_command({cmd: c}))', ["a", "b"]),
        (
            'const all = [["x", "a"], ["y", "b"]];'
            " await Promise.all(all.map(async ([n, f]) => tools.exec_command({cmd: `cat ${f}`})))",
            ["cat a", "cat b"],
        ),
        (f"// don't tools.x()\n/* tools.y() */ a.split(/'/); {run('tools.z()')}", ["tools.z()"]),
        (f"if (a) {{ {run('a')} }} {run('b')}", ["b"]),
        (f"if (a)\n  {run('a')}", []),
        ('let c = "a"; c += "b"; await tools.exec_command({cmd: c})', [""]),
        ('const c = "a" + b; await tools.exec_command({cmd: c})', [""]),
        pytest.param("tools.exec_command({cmd: " + "[{(" * 2000, [""], id="unclosed"),
    ],
)
def test_the_calls_that_a_script_is_certain_to_make_are_read_from_it(read, source, targets):
    script, *inner = read(Codex().human("Go").script(source))[1].calls
    assert (script.name, [call.target for call in inner]) == ("exec", targets)


def test_a_script_keeps_its_source_only_if_its_calls_do_not_say_all(read):
    entries = read(Codex().human("Go").script(run("a")).script(f"if (a) {run('a')}"))
    assert [bool(entry.calls[0].arguments) for entry in entries if entry.calls] == [False, True]


@pytest.mark.parametrize("mode", ["paginated", "legacy"])
def test_events_give_each_call_its_own_result(calls, mode):
    changes = {"/b.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-old\n+new\n"}}
    refused = {"type": "McpToolCall", "server": "git-hub", "tool": "merge", "status": "failed"}
    ends = [ran("b", 2), ran("a"), ran("c"), {"type": "FileChange", "changes": changes}, refused]
    source = f"{run('a')} {run('b')} tools.mcp__git_hub__merge({{}}); while (x) {{ more() }}"
    session = Codex(history_mode=mode).human("Go").script(source, printed(2), ends=ends)
    assert calls(session) == [
        ("b", "error", 2),
        *[(target, "ok", None) for target in ("a", "c", "/b.py")],
        ("mcp__git_hub__merge", "error", None),
        ("exec", "ok", None),
    ]


@pytest.mark.parametrize(
    "output",
    [
        [printed(0), printed(3)],
        [[printed(0), printed(3)]],
        [[{"status": "fulfilled", "value": printed(code)} for code in (0, 3)]],
        [printed(0), '{"chunk_id":"a","exit_code":3,"output":"cut sho'],
        ["fine\nexit=0", "no\nexit=3"],
    ],
)
def test_without_events_what_the_script_prints_tells(calls, output):
    session = Codex().human("Go").script(f"{run('a')} {run('b')} r.exit_code", *output)
    assert calls(session) == [("exec", "ok", None), ("a", "ok", None), ("b", "error", 3)]


def test_a_word_in_a_commands_output_is_no_failure(calls):
    session = Codex().human("Go").script(run("a"), "error: see below\nexit=1")
    assert calls(session)[1] == ("a", "ok", None)


def test_a_failure_of_either_of_two_commands_is_the_scripts(calls):
    session = Codex().human("Go").script(run("a") + run("b"), printed(3))
    assert calls(session) == [("exec", "error", 3), ("a", "ok", None), ("b", "ok", None)]


def test_each_printed_result_of_a_loop_is_a_call(calls):
    session = Codex().human("Go").script(f"while (a) {run('a')}", printed(1), printed(0))
    assert calls(session)[1:] == [("exec_command", "error", 1), ("exec_command", "ok", None)]


@pytest.mark.parametrize(
    ("source", "ends", "error", "failed"),
    [
        (run("a") + EDIT + run("b"), [ran("a")], "apply_patch verification failed", ["a.py"]),
        (EDIT, [{"type": "FileChange", "status": "failed"}], "could not write", ["a.py"]),
        (run("a"), [ran("a", 1)], "Error: a went wrong", ["a"]),
        (run("a"), [], "Command blocked by PreToolUse hook", ["a"]),
        (run("a") + "tools.view_image({path: 'p'})", [ran("a", 1)], "unable to", ["a", "p"]),
        ("tools.nothing()", [], "TypeError: tools.nothing is not a function", ["nothing"]),
        (run("a"), [ran("a")], "TypeError: x is undefined", ["exec"]),
    ],
)
def test_a_failure_belongs_to_one_call(calls, source, ends, error, failed):
    session = Codex(history_mode="paginated").human("Go").script(source, ends=ends, error=error)
    assert [name for name, outcome, _ in calls(session) if outcome != "ok"] == failed
    assert "b" not in [name for name, _, _ in calls(session)]


def test_the_human_rejects_a_call_within_a_script(read, calls):
    declined = ran("a", -1) | {"status": "declined"}
    session = Codex().human("Go").script(run("a"), ends=[declined], error="rejected by user")
    assert calls(session) == [("exec", "ok", None), ("a", "aborted", None)]
    assert read(session)[-1].settles == "aborted"


@pytest.mark.parametrize("ends", [[], [ran("a", 4)]])
def test_a_command_that_outlives_its_script_fails_in_the_call_that_waits(read, calls, ends):
    session = Codex().human("Go").script(run("a"), {"session_id": 4711, "output": ""})
    session.script("tools.write_stdin({session_id: 4711, chars: ''})", printed(4), ends=ends)
    inner = [call for call in calls(session) if call[0] != "exec"]
    assert inner == [("a", "ok", None), ("process 4711", "error", 4)]
    assert [entry.running_as for entry in read(session) if entry.running_as] == ["process 4711"]


def test_a_script_that_yields_ends_in_a_later_wait(calls):
    session = Codex().human("Go").call("exec", "Script running with cell ID 7\nOutput:\n", run("a"))
    session.call("wait", f"Script completed\nOutput:\n{json.dumps(printed(5))}", {"cell_id": "7"})
    assert calls(session) == [("exec", "ok", None), ("cell 7", "ok", None), ("a", "error", 5)]


def test_the_late_end_of_a_direct_command_is_no_call_of_a_script(calls):
    session = Codex().human("Go").script(run("a"), ends=[ran("b", 1) | {"id": "call_1"}])
    assert calls(session) == [("exec", "ok", None), ("a", "ok", None)]


def test_a_skill_that_a_script_reads_is_loaded_once(read):
    entries = read(Codex().human("Go").script(run("ls") + run("cat s/lint/SKILL.md")))
    assert [call.skill for call in entries[1].calls] == ["", "", "lint"]


def test_values_that_double_stay_small(read):
    steps = "".join(f"const a{n + 1} = `${{a{n}}}${{a{n}}}`;" for n in range(60))
    source = f"const a0 = 'x'; {steps} tools.exec_command({{cmd: a60}})"
    assert len(read(Codex().human("Go").script(source))[1].calls[1].target) < 10_000
