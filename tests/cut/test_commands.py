import pytest

from minerd.cut.commands import parse


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("cd app && CI=1 npm run lint -- src 2>&1 | tail -5", ["cd", "npm run lint", "tail"]),
        ("sudo timeout 30s .venv/bin/python -m pytest -x", ["pytest"]),
        ("uv run mypy; git -C app push origin main", ["mypy", "git push"]),
        ("grep 'a|b; c' f", ["grep"]),
        ("gh issue list --repo $(pwd) --json title", ["gh issue list"]),
        ("python3 - <<'PY'\nimport os; make()\nPY\nls", ["python3", "ls"]),
        ("cargo \\\ntest", ["cargo test"]),
        ("make\nnpm test", ["make", "npm test"]),
        ("echo a ⏎ make", ["echo"]),
        ('git commit -m "one \\\ntwo; three"\nls', ["git commit", "ls"]),
        ('node -e "never closed; rm', ["node"]),
        ("", []),
    ],
)
def test_a_line_is_read_as_the_commands_that_it_runs(line, names):
    assert [command.name for command in parse(line)] == names
