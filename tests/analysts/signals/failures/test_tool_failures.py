"""What is told of failures for which no fix was seen."""

import pytest

TYPE_ERROR = "a.ts(1,2): error TS2304: Cannot find name 'x'."


@pytest.mark.parametrize(
    ("command", "line", "key"),
    [
        ("fd x", "bash: line 1: fd: command not found", "not-installed:fd"),
        ("fd x", "zsh: command not found: fd", "not-installed:fd"),
        ("pytest", "sh: 1: pytest: not found", "not-installed:pytest"),
        ("python a.py", "ModuleNotFoundError: No module named 'a.b'", "missing-module:shop:a"),
        ("node a.js", "Error: Cannot find module '@a/b'", "missing-module:shop:@a/b"),
        ("npm run lint", 'npm error Missing script: "lint"', "unknown-task:shop:lint"),
        ("cat a.md", "cat: a.md: No such file or directory", "missing-path:shop:a.md"),
        ("npx tsc", "a.ts(1,2): error TS2307: Cannot find module 'b'", "check-types:shop:tsc"),
        ("uv run mypy", "a.py:3: error: Bad type [arg-type]", "check-types:shop:mypy"),
        ("ruff check", "a.py:1:8: F401 `os` imported but unused", "check-lint:shop:ruff check"),
        ("black --check .", "would reformat a.py", "check-format:shop:black"),
        ("git commit", "husky - pre-commit script failed (code 1)", "git-hook:shop:pre-commit"),
        ("cd a && make | tail", "Command timed out after 9 seconds", "timeout:make"),
        ("gh pr list", "HTTP 401: Bad credentials", "not-logged-in:gh pr list"),
        ("ship", "Error: the release is locked", "error:ship:the release is locked"),
    ],
)
def test_a_failure_is_filed_under_its_cause_with_the_telling_line_and_no_advice(
    mine, sessions, command, line, key
):
    [found] = mine(*sessions((command, f"starting\n{line}\ndone", 1), count=3))
    assert (found.key, found.quotes, found.proposal, found.prose) == (key, [line] * 3, None, "")


@pytest.mark.parametrize(
    ("error", "key"),
    [
        ("PreToolUse:Edit hook error: [guard.sh]: generated file", "hook-blocked:edit"),
        ("Permission to use Edit has been denied.", "not-permitted:edit"),
    ],
)
def test_refusals_by_the_users_own_settings_are_told(mine, sessions, error, key):
    assert [f.key for f in mine(*sessions(lambda s: s.edit("a.py", error=error)))] == [key]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest -q", "FAILED tests/test_a.py::test_b - assert 1 == 2"),
        ("cargo test", "error[E0308]: mismatched types"),
        ("go run .", "./a.go:3:2: undefined: x"),
        ("python a.py", "KeyError: 'name'"),
        ("git merge x", "CONFLICT (content): Merge conflict in a"),
        (
            "gh pr checks 1",
            "a pending 0\nlint fail 2m\ndocs pass 1m\nfuzz pass 1m\nsize pass 1m",
        ),
        ("./ship", ""),
    ],
)
def test_the_setbacks_of_ordinary_work_are_no_findings(mine, sessions, command, output):
    assert mine(*sessions(*[(command, output, 1)] * 3, count=3), kind=None) == []


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("grep -n x a", "", 1),
        ("cd a && cat b | rg 'x|y'", "", 1),
        ("git diff --quiet", "", 1),
        ("ls | xargs grep x", "", 123),
        ("ls a 2>/dev/null", "", 2),
        ("diff a b", "< error: could not open the file\n> fine", 1),
        ("npm test | grep FAIL", "", 1),
        ("ship | head -1", "Error: the pipe is closed", 141),
        ("cat log | tail", TYPE_ERROR, 0),
    ],
)
def test_a_negative_answer_is_no_failure(mine, sessions, command, output, code):
    assert mine(*sessions((command, output, code), count=3), kind=None) == []


def test_a_call_that_the_human_declined_is_no_failure(mine, sessions):
    def declined(session):
        session.call("bash", "The user doesn't want to proceed.", failed=True, command="ship")

    assert mine(*sessions(declined, count=3), kind=None) == []


def test_a_failure_that_a_pipe_or_a_search_hides_is_found(mine, sessions):
    history = sessions(
        ("tsc | head", TYPE_ERROR, 0),
        ("rg x | head", "bash: rg: command not found", 0),
        ("ruff check && grep x a", "a.py:1:8: F401 `os` imported but unused", 1),
        count=3,
    )
    assert {found.title for found in mine(*history)} == {
        "`tsc` keeps finding type errors in the agent's work on shop",
        "The agent keeps running `rg`, which is not on your PATH",
        "`ruff check` keeps finding lint errors in the agent's work on shop",
    }


def test_one_cause_is_one_finding_across_projects_but_not_within_one_session(mine, sessions):
    missing = "rg a", "bash: rg: command not found", 127
    one, other = (sessions(missing, missing, count=1, cwd=cwd) for cwd in ("/x", "/y"))
    assert mine(*one) == []
    assert [found.key for found in mine(*one, *other)] == ["not-installed:rg"]


def test_a_projects_type_errors_are_named_after_the_command_that_finds_most(mine, sessions):
    history = sessions(("tsc", TYPE_ERROR, 2), count=1) + sessions(("yarn check", TYPE_ERROR, 2))
    elsewhere = sessions(("tsc", TYPE_ERROR, 2), cwd="/home/dev/blog")
    [found] = mine(*history, *elsewhere)
    assert (found.key, len(found.quotes)) == ("check-types:shop:yarn check", 3)


def test_unknown_errors_group_without_their_particulars(mine, sessions):
    stale = (f"Error: bundle 'b{n}' at /x/{n} is stale since 3f9c{n}" for n in range(3))
    [found] = mine(*(sessions(("ship", line, 1), count=1)[0] for line in stale))
    assert found.title == "`ship` keeps failing with “bundle … at … is stale since …”"


def test_only_the_five_most_widespread_are_told(mine, sessions):
    missing = [(name, f"bash: {name}: command not found", 127) for name in "abcdefg"]
    found = mine(*sessions(*missing), *sessions(*missing[2:], count=1))
    assert sorted(each.key[-1] for each in found) == list("cdefg")


def test_a_long_line_is_quoted_where_the_error_stands(mine, sessions):
    [found] = mine(*sessions(("ship", "x " * 300 + "Permission denied " + "y " * 300, 1)))
    assert all("Permission denied" in quote and len(quote) <= 200 for quote in found.quotes)


@pytest.mark.parametrize("piece", ["a", " ", "'", '"\\', "$(", "a.", "<<", "[…", "--a ", "é\u2028"])
def test_huge_odd_text_is_read(mine, sessions, piece):
    odd = piece * 3000
    history = sessions((f"ship y {odd}", f"ship: command not found\n{odd}", 127), f"post x {odd}")
    assert [found.proposal for found in mine(*history, detail="full")] == [None]
