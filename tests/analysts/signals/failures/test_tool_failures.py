import pytest

KIND = "tool-failure"


@pytest.mark.parametrize(
    ("command", "line", "title"),
    [
        ("fd x", "bash: line 1: fd: command not found", "`fd` is not installed"),
        ("fd x", "zsh: command not found: fd", "`fd` is not installed"),
        ("pytest", "sh: 1: pytest: not found", "`pytest` is not installed"),
        ("python a.py", "ModuleNotFoundError: No module named 'yaml.x'", "The module `yaml`"),
        ("node a.js", "Error: Cannot find module '@a/b'", "The module `@a/b`"),
        ("npm run lint", 'npm error Missing script: "lint"', "a task `lint`"),
        ("npx tsc", "a.ts(1,2): error TS2307: Cannot find module 'b'", "Type errors break `tsc`"),
        ("uv run mypy", "a.py:3: error: Bad type  [arg-type]", "Type errors break `mypy`"),
        ("cargo test", "error[E0308]: mismatched types", "Compile errors break `cargo test`"),
        ("go run .", "./a.go:3:2: undefined: x", "Compile errors break `go run`"),
        ("./mvnw verify", "[ERROR] /a/B.java:[3,9] cannot find symbol", "Compile errors"),
        ("pytest -q", "FAILED tests/test_a.py::test_b - assert 1 == 2", "Tests fail under"),
        ("cargo test", "test cart::sums ... FAILED", "Tests fail under `cargo test` in shop"),
        ("./gradlew test", "CartTest > sums() FAILED", "Tests fail under `gradlew test`"),
        ("ruff check", "a.py:1:8: F401 `os` imported but unused", "Lint errors"),
        ("yarn lint", "  3:7  error  'x' is never used  no-unused-vars", "Lint errors"),
        ("black --check .", "would reformat a.py", "Unformatted code"),
        ("vet.sh && mypy", "fatal: something else broke", "`vet.sh && mypy` fails in shop"),
        ("git push", " ! [rejected] main -> main (fetch first)", "Pushes are rejected"),
        ("git merge x", "CONFLICT (content): Merge conflict in a", "stop at conflicts"),
        ("git commit", "husky - pre-commit script failed (code 1)", "pre-commit hook"),
        ("sed -Z a", "sed: illegal option -- Z", "`sed` is given options"),
        ("python a.py", "KeyError: 'name'", "Code run with `python` raises KeyError"),
        ("cd a && make | tail", "Command timed out after 9 seconds", "`make` times out"),
    ],
)
def test_a_command_is_filed_under_its_cause_and_the_telling_line_is_quoted(
    session, command, line, title
):
    (draft,) = session.run(command, f"starting\n{line}\ndone").drafts(KIND)
    assert title in draft.title
    assert [citation.quote for citation in draft.citations] == [" ".join(line.split())]


@pytest.mark.parametrize(
    ("action", "error", "key"),
    [
        ("edit", "Could not find the exact text in a.py.", "edit-not-found"),
        ("edit", "String to replace not found in file.", "edit-not-found"),
        ("edit", "apply_patch verification failed: invalid hunk at line 3", "edit-malformed"),
        ("edit", "PreToolUse:Edit hook error: [guard.sh]: generated file", "hook-blocked:edit"),
        ("read", "Permission to use Read has been denied.", "not-permitted:read"),
        ("edit", "+ must be unique\nFailed to find expected lines in a.py", "edit-not-found"),
        ("edit", "Found 2 matches of the string to replace", "edit-not-unique"),
        ("write", "File has not been read yet.", "edit-unread"),
        ("read", "EISDIR: illegal operation on a directory", "missing-path"),
        ("read", 'Validation failed for tool "read":', "invalid-arguments"),
        ("read", "File does not exist.", "missing-path"),
    ],
)
def test_file_tools_of_any_harness_share_their_causes(session, action, error, key):
    session.file(action, "/work/shop/a.py", error)
    assert [d.key for d in session.drafts(KIND) + session.drafts("self-corrected")] == [key]


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("grep -n x a", "", 1),
        ("cd a && cat b | rg 'x|y'", "", 1),
        ("test -f a && cat a", "", 1),
        ("[ -d a ]", "", 1),
        ("git diff --quiet", "", 1),
        ("ls | xargs grep x", "", 123),
        ("ls a 2>/dev/null", "", 2),
        ("diff a b", "< error: could not open the file\n> fine", 1),
        ("diff a b", "< hash: 1\n> hash: 2", 1),
        ("npm test | grep FAIL", "", 1),
        ("yes | head -1", "y", 141),
        ("cat log | tail", "a.ts(1,2): error TS2304: x", 0),
        ("rm -r a", "The user doesn't want to proceed with this tool use.", None),
    ],
)
def test_a_negative_answer_is_no_failure(session, command, output, code):
    assert session.run(command, output, code).drafts(KIND) == []


def test_aborted_and_unanswered_calls_are_no_failures(session):
    session.run("make", "error: stopped early", outcome="aborted").run("make", outcome="unanswered")
    assert session.drafts(KIND) == []


def test_a_failure_before_a_search_is_still_a_failure(session):
    assert session.run("tsc && grep x a", "a.ts(1,2): error TS2304: x").drafts(KIND)


def test_a_failure_that_a_pipe_hides_is_found(session):
    session.run("tsc | head", "a.ts(1,2): error TS2304: x", 0)
    session.run("rg x | head", "bash: rg: command not found", 0)
    types, missing = session.drafts(KIND)
    assert types.title == "Type errors break `tsc` in shop"
    assert "use `grep -rn`" in missing.proposal


def test_unknown_errors_group_without_their_particulars(session):
    session.run("ship a", "Error: bundle 'a' at /x/1 is stale since 3f9c2ab")
    session.run("ship b", 'Error: bundle "[redacted:key:abcd1234]" at y.zip is stale since 77')
    session.run("ship c", "Error: the moon is in the wrong phase")
    stale, _ = session.drafts(KIND)
    assert stale.title == "`ship` fails with “bundle … at … is stale since …”"
    assert len(stale.citations) == 2


def test_a_silent_failure_quotes_the_call(session):
    (draft,) = session.run("./ship").drafts(KIND)
    assert draft.citations[0].quote == "$ ./ship"


def test_every_cycle_is_cited_but_not_every_call(session):
    for _ in range(5):
        for _ in range(5):
            session.run("cat a", "cat: a: No such file or directory")
        session.next_cycle()
    (finding,) = session.findings("self-corrected")
    assert (finding.occurrences, len(finding.evidence)) == (5, 15)


def test_a_long_line_is_quoted_where_the_error_stands(session):
    (draft,) = session.run("ship", "x " * 900 + "Permission denied " + "y " * 900).drafts(KIND)
    assert "Permission denied" in draft.citations[0].quote
    assert len(draft.citations[0].quote) <= 200


@pytest.mark.timeout(10)
@pytest.mark.parametrize("piece", ["a", " ", "'", '"\\', "$(", "a.", "<<", "[…", "1>", "{é}\u2028"])
def test_huge_odd_text_is_read_quickly(session, piece):
    assert len(session.run("ship " + piece * 20_000, piece * 50_000).drafts(KIND)) == 1
