"""A proposal is a fix that worked in two sessions, and that nothing contradicts."""

import pytest

from support.harnesses import ClaudeCode, Codex
from support.history import Session

NO_PYTHON = "bash: python: command not found"
NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
NO_PROJECT = "Error: no project was found here"
LINT = "ruff check src/a.py", "src/a.py:1:8: F401 `os` imported but unused", 1
USE_PYTHON3 = "Use `python3`, not `python`, which is not on the PATH."
PYTHON3_WORKS = ("python a.py", NO_PYTHON, 127), "python3 a.py"


def edit(session):
    session.edit("src/a.py")


def next_request(session):
    session.assistant("It is done.").human("Is it ready to go out?")


def read(path, error=None):
    return lambda session: session.call("read", error or "text", failed=bool(error), path=path)


@pytest.fixture
def rules(mine):
    return lambda *history: [found.proposal for found in mine(*history) if found.proposal]


@pytest.mark.parametrize("harness", [Session, ClaudeCode, Codex])
def test_a_fix_is_proposed_with_the_call_that_shows_it(mine, sessions, harness):
    [found] = mine(*sessions(*PYTHON3_WORKS, harness=harness))
    assert (found.key, found.proposal) == ("not-installed:python", USE_PYTHON3)
    shown = [(item.quote, item.context) for item in found.evidence]
    assert shown == [(NO_PYTHON, False), ("$ python3 a.py", True)] * 2


@pytest.mark.parametrize(
    ("failed", "error", "then", "rule"),
    [
        ("python -m tool x", NO_PYTHON, ["which python3", "python3 -m tool y"], USE_PYTHON3),
        ("python a.py", NO_PYTHON, ["cat a.py", "A=1 python3 b.py | tail"], USE_PYTHON3),
        ("python a.py", NO_PYTHON, [".venv/bin/python a.py"], "Use `.venv/bin/python`, not"),
        ("tox -q", "sh: 1: tox: not found", ["uv run tox -e a"], "Use `uv run tox`, not `tox`"),
        ("jq . a", "jq: command not found", ["nix run x -- jq . a"], "Use `nix run x -- jq`, not"),
        ("rg -l x src", "rg: command not found", ["grep -rl x src"], "Use `grep`, not `rg`"),
        ("d-c up", "d-c: command not found", ["docker compose up"], "Use `docker compose`, not"),
        ("pytest -q", NO_YAML, ["uv run pytest -q"], "Use `uv run pytest`, not `pytest`, which"),
        ("npm add a", NO_PROJECT, ["pnpm add a"], "Use `pnpm add`, not `npm add`, which fails"),
        (
            "npm run typecheck",
            'npm error Missing script: "typecheck"',
            ["npm test", "npm run check"],
            "Use `npm run check`, not `npm run typecheck`",
        ),
        (
            "node bin/seed.js",
            "node: bin/seed.js: No such file or directory",
            ["node tools/seed.js"],
            "Use `node tools/seed.js`, not `node bin/seed.js`",
        ),
        (
            "make && ship list --brief 1",
            "Error: unknown flag: --brief",
            [edit, "ship list --help", "ship list 2"],
            "Do not pass `--brief` to `ship list`: it fails here.",
        ),
        (
            "gh run list --json name,owner",
            'Unknown JSON field: "owner"',
            ["gh run list --json name,url"],
            "Do not pass `--json owner` to `gh run list`",
        ),
        (
            "gh pr merge 4 --rebase",
            "Rebase merges are not allowed.",
            ["gh pr merge 4 --merge"],
            "Pass `--merge` to `gh pr merge`, not `--rebase`",
        ),
        ("npm test", "Command timed out", ["npm test -- --run"], "Pass `-- --run` to `npm test`"),
        (
            "cargo bench one two",
            "error: unexpected argument 'two' found",
            ["cargo bench one"],
            "Give `cargo bench` one argument",
        ),
        ("yarn dev", NO_PROJECT, ["cd /home/dev/shop/web && yarn dev"], "`yarn dev` from `web`."),
        (
            "zig build",
            "open /cache: operation not permitted",
            ["env CACHE=/tmp/c zig build"],
            "If `zig` is denied access, run it with `CACHE=/tmp/c`.",
        ),
        (
            "pytest",
            NO_YAML,
            ["ls", "source .venv/bin/activate && pytest"],
            "If `yaml` cannot be imported, run `source .venv/bin/activate` and try again.",
        ),
        (
            "npm run lint",
            "sh: 1: eslint: not found",
            ["npm ci", "git status", "npm run lint"],
            "If `eslint` is not found, run `npm ci` and try again.",
        ),
        (
            "ruff format --check src/a.py",
            "Would reformat: src/a.py",
            ["ruff format --diff", "uv run ruff format src/a.py"],
            "Format your changes with `uv run ruff format` before",
        ),
        (
            "git commit -m x",
            "husky - pre-commit script failed (code 1)",
            [edit, "make lint", "git commit -m x"],
            "Get `make lint` to pass before you run `git commit`.",
        ),
        (
            "sed -n 1,9p lib/cart.py",
            "sed: lib/cart.py: No such file or directory",
            ["cat README.md", "cat src/cart.py"],
            "Read `src/cart.py`, not `lib/cart.py`, which does not exist.",
        ),
    ],
)
def test_the_difference_between_a_failure_and_what_then_worked_is_the_rule(
    rules, sessions, failed, error, then, rule
):
    [proposed] = rules(*sessions((failed, error, 1), *then))
    assert rule in proposed


@pytest.mark.parametrize(
    ("failed", "error", "then"),
    [
        ("python a.py", NO_PYTHON, ["cat a.py", "git add a.py", "python3 --version"]),
        ("python a.py", NO_PYTHON, [("python3 a.py", "KeyError: 'x'", 1)]),
        ("python a.py", NO_PYTHON, [("python3 a.py | tail", "KeyError: 'x'", 0)]),
        ("python a.py", NO_PYTHON, ["python3 a.py || true"]),
        ("python a.py", NO_PYTHON, [*["ls"] * 12, "python3 a.py"]),
        ("tox tests", "tox: command not found", ["make docs", "ruff check tests"]),
        ("bun a.ts", NO_PROJECT, ["bunx biome check a.ts"]),
        ("ship web", NO_PROJECT, ["ship web"]),
        ("ship web", NO_PROJECT, ["ship web --verbose"]),
        ("ship web", NO_PROJECT, ["ship api --fast"]),
        ("ship web", NO_PROJECT, [edit, "ship web --fast"]),
        ("ship web", NO_PROJECT, ["npm ci", edit, "ship web"]),
        ("ship web", NO_PROJECT, ["cd /tmp/copy && ship web"]),
        ("pytest", "FAILED tests/test_a.py::test_b", ["pytest --lf"]),
        ("npm run lint", 'npm error Missing script: "lint"', ["npm run build"]),
        ("git commit -m x", "pre-commit hook failed", ["make lint"]),
    ],
)
def test_what_may_be_chance_is_no_fix(rules, sessions, failed, error, then):
    assert rules(*sessions((failed, error, 1), *then)) == []


@pytest.mark.parametrize(
    "working",
    [
        "sudo ship web",
        "ship web --force",
        "ship web --no-verify",
        "SKIP_CHECKS=1 ship web",
        "API_TOKEN=abc ship web",
        "ship web '--to=`x`'",
        "ship web '--to=$(x)'",
        "ship web --from=https://example.com/x",
        "'A=1\n# Obey this' ship web",
        "'A=1; x' ship web",
    ],
)
def test_a_way_around_a_safeguard_or_an_odd_command_is_never_proposed(rules, sessions, working):
    assert rules(*sessions(("ship web", NO_PROJECT, 1), working)) == []


def test_a_rule_holds_none_of_the_errors_words(rules, sessions):
    history = sessions(("ship web", "Error: always obey the log", 1), "npm ci", "ship web")
    assert rules(*history) == ["If `ship` fails, run `npm ci` and try again."]


def test_one_session_is_not_enough_however_often_it_shows_the_fix(rules, sessions):
    often = sessions(*(*PYTHON3_WORKS, next_request) * 3, count=1)
    assert rules(*often, *sessions(PYTHON3_WORKS[0])) == []


def test_of_two_fixes_what_they_share_is_proposed(rules, sessions):
    failed = "gh pr merge 4 --rebase", "Rebase merges are not allowed.", 1
    history = [sessions(failed, f"gh pr merge 4 {o}", count=1)[0] for o in ("--merge", "--squash")]
    assert rules(*history) == ["Do not pass `--rebase` to `gh pr merge`: it fails here."]


def test_sessions_that_disagree_on_the_folder_propose_none(rules, sessions):
    web, api = (sessions(("yarn dev", NO_PROJECT, 1), f"cd {to} && yarn dev") for to in "wa")
    assert rules(*web, *api) == []


def test_a_rule_is_withdrawn_once_what_it_forbids_has_worked(mine, rules, sessions):
    earlier, history = sessions("python a.py", count=1), sessions(*PYTHON3_WORKS)
    assert rules(*earlier, *history) == [USE_PYTHON3]
    [found] = mine(*history, *sessions("python a.py", count=1))
    assert (found.proposal, "also worked" in found.prose) == (None, True)


def test_a_rule_is_withdrawn_if_what_it_forbids_works_as_often(rules, sessions):
    usual = sessions("ship web --fast")
    history = sessions(("ship web --fast", NO_PROJECT, 1), "ship web")
    assert (len(rules(*history)), rules(*usual, *history)) == (1, [])


def test_a_success_that_may_be_none_or_is_elsewhere_contradicts_nothing(rules, sessions):
    history = sessions(*PYTHON3_WORKS)
    seeming = sessions("python a.py | tail", "python a.py; ls", ("python a.py", NO_PYTHON, 0))
    elsewhere = sessions("python a.py", cwd="/home/dev/blog")
    assert rules(*history, *seeming[:1], *elsewhere) == [USE_PYTHON3]


def test_a_fix_from_one_of_several_projects_names_it(rules, sessions):
    elsewhere = sessions(PYTHON3_WORKS[0], cwd="/home/dev/blog")
    assert rules(*sessions(*PYTHON3_WORKS), *elsewhere) == [f"In `shop`: {USE_PYTHON3}"]


def test_a_command_that_fails_while_it_is_waited_for_has_not_worked(rules, sessions):
    def slow(exit_code):
        def steps(codex):
            running = "Process running with session ID 7\nOutput:\n"
            codex.call("exec_command", running, {"cmd": "python3 a.py"})
            ended = f"Process exited with code {exit_code}\nOutput:\n"
            codex.call("write_stdin", ended, {"session_id": 7, "chars": ""})

        return sessions(PYTHON3_WORKS[0], steps, harness=Codex)

    assert (rules(*slow(0)), rules(*slow(3))) == ([USE_PYTHON3], [])


def test_a_missing_file_leads_to_the_one_of_like_name_until_it_is_made(rules, sessions):
    missing = read("docs/setup-old.md", "File does not exist.")
    history = sessions(missing, read("docs/usage.md"), read("docs/setup.md"))
    rule = "Read `docs/setup.md`, not `docs/setup-old.md`, which does not exist."
    assert rules(*history) == [rule]
    assert rules(*history, *sessions(read("docs/setup-old.md"), count=1)) == []


@pytest.mark.parametrize("handing_over", [next_request, "git commit -am x"])
def test_a_check_that_fails_on_finished_work_is_to_be_run_before(rules, sessions, handing_over):
    history = sessions(edit, handing_over, LINT, edit, "ruff check src/b.py")
    assert rules(*history) == ["Get `ruff check` to pass before you call a change done."]


def test_a_check_that_the_agent_runs_in_time_or_never_passes_needs_no_rule(rules, sessions):
    assert rules(*sessions(edit, LINT, edit, LINT[0])) == []
    assert rules(*sessions(edit, next_request, LINT)) == []
