"""A history with a known change: in April the changelog is no longer forgotten, `python` is still
missing, the tests start to go unrun, and another model does the work."""

from support.history import Session

CHANGE = "2026-04-01"
CHANGELOG, TESTS = "changelog", "tests"


def add_month(home, month, project, sessions=12):
    for day in range(1, sessions + 1):
        session = Session(str(project), f"2026-{month:02}-{2 * day:02}T12:00:00Z")
        session.human(f"Release {month}.{day}")
        session.bash("python app.py", "bash: python: command not found", 127)
        session.bash("python3 app.py").assistant("Released.")
        session.turn(
            "you forgot to update the changelog again" if month < 4 else "you didn't run the tests"
        )
        session.turn(f"Thanks for {month}.{day}").turn(f"What is in {month}.{day}?")
        for record in session.records[1:] if month >= 4 else ():
            if "model" in record["message"]:
                record["message"]["model"] = "newer"
        home.add(session)


def by_key(findings):
    """Each is known by a word of its quotes, however the signals word it."""
    return {
        word: finding
        for finding in reversed(findings)
        for word in (CHANGELOG, TESTS, "python")
        if any(word in item["quote"] and not item["context"] for item in finding["evidence"])
    }
